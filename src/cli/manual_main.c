/* Run by the build: prints the commands' part of stockade(1), or a shell's completions, from the command
 * table. */
#include "base/str.h"
#include "cli/command.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define foreach_command(command)                                                                             \
    for (const struct command *const *at = command_table, *(command); ((command) = *at); at++)
#define foreach_option(option, command)                                                                      \
    for (const struct option_spec *(option) = (command)->options; (option) && (option)->name; (option)++)

static const char *dashes(const struct option_spec *option)
{
    return option->name[1] ? "--" : "-";
}

/* Puts a backslash before each special character. */
static void print_escaped(const char *text, const char *special)
{
    for (; *text; text++)
        printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void print_scdoc(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text, "\\*_");
    fputs(after, stdout);
}

static void print_manual(void)
{
    foreach_command (command) {
        auto_strv struct strv forms = {0};
        strv_split(&forms, command->usage, '\n');
        printf("## stockade %s\n\n%c", command->name, toupper((unsigned char)command->summary[0]));
        print_scdoc("", command->summary + 1, ".\n\n");
        strv_foreach (form, &forms) {
            printf("*stockade %s*", command->name);
            print_scdoc(" ", form, "\n\n");
        }
        foreach_option (option, command) {
            printf("*%s%s*", dashes(option), option->name);
            if (option->value)
                print_scdoc(" _", option->value, "_");
            print_scdoc("\n\t", option->help, "\n\n");
        }
        auto_strv struct strv examples = {0};
        strv_split(&examples, command->examples, '\n');
        puts("```");
        strv_foreach (example, &examples) {
            print_escaped(example, "\\");
            puts("");
        }
        puts("```\n");
    }
}

/* A verb is the first word of a usage line, options aside, where that is in lower case. */
static void print_verbs(const struct command *command)
{
    auto_strv struct strv forms = {0}, verbs = {0};
    strv_split(&forms, command->usage, '\n');
    strv_foreach (form, &forms) {
        const char *word = form;
        while (*word == '[' && strstr(word, "] "))
            word = strstr(word, "] ") + 2;
        auto_free char *verb = str_copy_n(word, strcspn(word, " "));
        if (islower((unsigned char)*verb))
            strv_add_once(&verbs, verb);
    }
    auto_free char *text = strv_join(&verbs, " ");
    fputs(text, stdout);
}

static bool takes_path(const struct option_spec *option)
{
    return str_among(option->value, (const char *[]){"FILE", "DIR", "PATH"}, 3);
}

static void print_choices(const struct option_spec *option)
{
    for (const char *at = strchr(option->value, '|') ? option->value : ""; *at; at++)
        putchar(*at == '|' ? ' ' : *at);
}

static void print_bash(void)
{
    puts("_stockade() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' options=''\n"
         "    local verb=2\n"
         "    COMPREPLY=()\n"
         "    [[ ${COMP_WORDS[2]:-} != -C ]] || verb=4\n"
         "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    [[ $word != = ]] || word=''\n"
         "    [[ \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" != *' -- '* ]] || return 0\n"
         "    case $COMP_CWORD:${COMP_WORDS[1]}:$before in");
    fputs("    1:* | 2:help:*) options='--help --version' words='", stdout);
    foreach_command (command)
        printf("%s ", command->name);
    puts("' ;;");
    foreach_command (command) {
        foreach_option (option, command) {
            if (!option->value)
                continue;
            printf("    *:%s:%s%s) words='", command->name, dashes(option), option->name);
            print_choices(option);
            puts("' ;;");
        }
        printf("    *:%s:*) options='--help", command->name);
        foreach_option (option, command)
            printf(" %s%s", dashes(option), option->name);
        fputs("' && ((COMP_CWORD == verb)) && words='", stdout);
        print_verbs(command);
        puts("' ;;");
    }
    puts("    esac\n"
         "    [[ $word != -* ]] || words=$options\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _stockade stockade");
}

/* Within double quotes, and then within the brackets of an _arguments specification. */
static void print_zsh_text(const char *text)
{
    print_escaped(text, "\\\"$`[]:");
}

static void print_zsh_option(const struct option_spec *option)
{
    printf(" \\\n        \"*%s%s%s[", dashes(option), option->name,
           option->value && option->name[1] ? "=" : "");
    print_zsh_text(option->help);
    putchar(']');
    if (option->value) {
        putchar(':');
        print_zsh_text(option->value);
        fputs(takes_path(option) ? ":_files" : ":(", stdout);
        print_choices(option);
        fputs(takes_path(option) ? "" : ")", stdout);
    }
    putchar('"');
}

static void print_zsh(void)
{
    puts("#compdef stockade\n\nlocal -a commands=(");
    foreach_command (command) {
        printf("    \"%s:", command->name);
        print_zsh_text(command->summary);
        puts("\"");
    }
    puts(")\nif ((CURRENT == 2)); then\n    _describe command commands\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    foreach_command (command) {
        printf("%s)\n    _arguments -S \"--help[show options and examples]\"", command->name);
        foreach_option (option, command)
            print_zsh_option(option);
        fputs(" \\\n        \"1: :{compadd -- ", stdout);
        print_verbs(command);
        puts(" || _files}\" \"*: :_files\" ;;");
    }
    puts("esac");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } outputs[] = {{"scdoc", print_manual}, {"bash", print_bash}, {"zsh", print_zsh}};
    for (size_t i = 0; argc == 2 && i < COUNT_OF(outputs); i++) {
        if (str_equal(argv[1], outputs[i].name)) {
            outputs[i].print();
            return fflush(stdout) != 0;
        }
    }
    fputs("usage: make-manual scdoc|bash|zsh\n", stderr);
    return 2;
}
