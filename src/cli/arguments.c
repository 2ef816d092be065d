#include "cli/command.h"

#include "base/str.h"
#include "cli/suggest.h"

#include <inttypes.h>
#include <string.h>

static const struct option_spec *find_option(const struct command *command, const char *word, size_t length,
                                             struct error *err)
{
    auto_free char *typed = str_copy_n(word, length);
    auto_strv struct strv known = {0};
    for (const struct option_spec *option = command->options; option && option->name; option++) {
        strv_addf(&known, "%s%s", option->name[1] ? "--" : "-", option->name);
        if (str_equal(known.items[known.count - 1], typed))
            return option;
    }
    const char *near = suggest_nearest(typed, &known);
    strv_foreach (name, &known) /* such as --frozen-lockfile */
        if (!near && str_starts(typed, name) && typed[strlen(name)] == '-')
            near = name;
    if (near)
        error_input(err, "unknown option %s. Did you mean %s?", typed, near);
    else if (command->takes_rest)
        error_input(err, "unknown option %s. To pass it on, put it after --. See: stockade %s --help", typed,
                    command->name);
    else
        error_input(err, "unknown option %s. See: stockade %s --help", typed, command->name);
    return NULL;
}

/* Reads the option at *argv, and leaves *argv at its last word. */
static bool parse_option(const struct command *command, char *const **argv, struct arguments *args,
                         struct error *err)
{
    const char *word = **argv, *equals = strchrnul(word, '=');
    const struct option_spec *option = find_option(command, word, (size_t)(equals - word), err);
    if (!option)
        return false;
    const char *value = *equals ? equals + 1 : NULL;
    if (value && !option->value)
        return error_input(err, "--%s takes no value", option->name);
    if (!value && option->value && (*argv)[1] && !str_starts((*argv)[1], "--"))
        value = *++*argv;
    if (option->value && (!value || !*value))
        return error_input(err, "%.*s needs a value: %s", (int)(equals - word), word, option->value);
    strv_add(&args->names, option->name);
    strv_add(&args->values, value ? value : "");
    return true;
}

bool arguments_parse(const struct command *command, char *const *argv, struct arguments *args,
                     struct error *err)
{
    for (; *argv; argv++) {
        if (str_equal(*argv, "--")) {
            argv++;
            break;
        }
        if (str_equal(*argv, "--help") || str_equal(*argv, "-h")) {
            strv_add(&args->names, "help");
            strv_add(&args->values, "");
            return true;
        }
        if ((*argv)[0] == '-' && (*argv)[1]) {
            if (!parse_option(command, &argv, args, err))
                return false;
        } else if (command->operand_starts_rest) {
            break;
        } else {
            strv_add(&args->operands, *argv);
        }
    }
    for (; *argv; argv++)
        strv_add(command->takes_rest ? &args->rest : &args->operands, *argv);
    return true;
}

void arguments_free(struct arguments *args)
{
    strv_free(&args->names);
    strv_free(&args->values);
    strv_free(&args->operands);
    strv_free(&args->rest);
}

const char *arguments_value(const struct arguments *args, const char *name)
{
    for (size_t i = args->names.count; i-- > 0;)
        if (str_equal(args->names.items[i], name))
            return args->values.items[i];
    return NULL;
}

bool arguments_has(const struct arguments *args, const char *name)
{
    return arguments_value(args, name) != NULL;
}

void arguments_values(const struct arguments *args, const char *name, struct strv *values)
{
    for (size_t i = 0; i < args->names.count; i++)
        if (str_equal(args->names.items[i], name))
            strv_add(values, args->values.items[i]);
}

bool arguments_number(const struct arguments *args, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number, struct error *err)
{
    const char *value = arguments_value(args, name);
    if (!value || (str_to_number(value, most, number) && *number >= least))
        return true;
    return error_input(err, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", name,
                       least, most, value);
}

bool arguments_expect(const struct arguments *args, size_t least, size_t most, const char *what,
                      struct error *err)
{
    if (args->operands.count < least)
        return error_input(err, "missing %s", what);
    if (args->operands.count > most)
        return error_input(err, "unexpected argument \"%s\"", args->operands.items[most]);
    return true;
}
