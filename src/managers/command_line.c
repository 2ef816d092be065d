#include "managers/command_line.h"

#include "base/str.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns: the options of any manager after which a word is not their value, unless it is true or false. */
static const char *const switches[] = {"all",
                                       "audit",
                                       "check-*",
                                       "dev",
                                       "dry-run",
                                       "exact",
                                       "fix-lockfile",
                                       "force",
                                       "frozen-*",
                                       "fund",
                                       "ignore-*",
                                       "immutable*",
                                       "include-*",
                                       "install-links",
                                       "json",
                                       "legacy-*",
                                       "*lockfile",
                                       "*-only",
                                       "offline",
                                       "optional",
                                       "peer",
                                       "prefer-*",
                                       "production",
                                       "quiet",
                                       "recursive",
                                       "save",
                                       "save-[debo]*",
                                       "save-peer",
                                       "save-prod",
                                       "silent",
                                       "strict-*",
                                       "tilde",
                                       "verbose",
                                       "workspaces",
                                       "workspace-root",
                                       "*-scripts",
                                       "*-builds",
                                       "build-from-source",
                                       "non-interactive",
                                       "shamefully-hoist",
                                       "package-lock",
                                       "progress"};

static bool is_switch(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (fnmatch(switches[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_boolean(const char *word)
{
    return str_equal(word, "true") || str_equal(word, "false");
}

static void add_option(json_t *options, const char *name, const char *text)
{
    json_t *before = json_object_get(options, name);
    json_t *value = is_boolean(text) ? json_boolean(str_equal(text, "true")) : json_from_bytes(text);
    if (json_is_array(before) && json_is_string(value))
        json_array_append_new(before, value);
    else if (json_is_string(before) && json_is_string(value))
        json_object_set_new(options, name, json_pack("[Oo]", before, value));
    else
        json_object_set_new(options, name, value);
}

/* The name of the option that a word starts with, or NULL. The caller frees. */
static char *option_in(const char *word, const struct shorthand *shorthands)
{
    auto_free char *given = str_copy_n(word, strcspn(word, "="));
    const char *option = given;
    for (; shorthands && shorthands->word; shorthands++)
        if (str_equal(shorthands->word, given))
            option = shorthands->option;
    return str_copy(str_after(option, "--config.") ?: str_after(option, "--"));
}

/* Takes a short option with its value in the same word: "-Fapi". */
static void add_attached(json_t *options, const char *word, const struct shorthand *shorthands)
{
    for (; shorthands && shorthands->word; shorthands++) {
        const char *value = str_after(word, shorthands->word), *name = str_after(shorthands->option, "--");
        if (value && strlen(shorthands->word) == strlen("-F") && !is_switch(name))
            add_option(options, name, value);
    }
}

json_t *command_line_parse(const struct strv *flags, const struct shorthand *shorthands,
                           struct strv *operands)
{
    json_t *options = json_object();
    for (size_t i = 0; i < flags->count; i++) {
        const char *word = flags->items[i], *next = i + 1 < flags->count ? flags->items[i + 1] : "-",
                   *equals = strchr(word, '=');
        auto_free char *name = option_in(word, shorthands);
        if (word[0] != '-' && operands)
            strv_add(operands, word);
        if (!name)
            add_attached(options, word, shorthands);
        else if (equals)
            add_option(options, name, equals + 1);
        else if (str_starts(name, "no-"))
            add_option(options, str_after(name, "no-"), "false");
        else if (next[0] != '-' && (is_boolean(next) || !is_switch(name)))
            add_option(options, name, flags->items[++i]);
        else
            add_option(options, name, "true");
    }
    return options;
}
