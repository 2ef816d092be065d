#include "scripts/profile/sourced.h"

#include "base/buffer.h"
#include "base/str.h"

#include <limits.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum {
    MOST_VARIABLES = 2048
};

/* $NAME, ${NAME} and ${NAME:-DEFAULT}. One that is not known stands for any name. Returns what follows it. */
static const char *add_variable(const char *at, const struct strv *variables, struct buffer *out)
{
    const bool is_braced = at[1] == '{';
    const char *start = at + 1 + is_braced, *end = start + strspn(start, NAME_CHARACTERS);
    auto_free char *name = str_copy_n(start, (size_t)(end - start));
    const char *value = strv_getenv(variables, name), *fallback = is_braced ? str_after(end, ":-") : NULL;
    if (!value && fallback)
        return fallback;
    buffer_add(out, value ?: "*", strlen(value ?: "*"));
    for (int open = is_braced; open && *end; end++)
        open += (*end == '{') - (*end == '}');
    return end;
}

/* The caller frees. */
static char *expand(const char *word, const struct strv *variables)
{
    auto_buffer struct buffer out = {0};
    const char *at = word;
    if (str_starts(at, "~/")) {
        add_variable("$HOME", variables, &out);
        at++;
    }
    for (int lists = 0; *at && *at != ';' && out.length < PATH_MAX;) {
        if (*at == '$') {
            at = add_variable(at, variables, &out);
            continue;
        }
        /* A brace that closes no list closes a default. */
        if (!strchr("\"'", *at) && (*at != '}' || lists > 0))
            buffer_add(&out, at, 1);
        lists += *at == '{' ? 1 : *at == '}' && lists ? -1 : 0;
        at++;
    }
    return str_copy(buffer_text(&out));
}

/* Of its first list in braces. */
static void add_alternatives(const char *path, struct strv *patterns)
{
    const char *open = strchr(path, '{'), *close = open ? strchr(open, '}') : NULL;
    auto_free char *list = close ? str_copy_n(open + 1, (size_t)(close - open - 1)) : NULL;
    auto_strv struct strv parts = {0};
    strv_split(&parts, list ?: "", ',');
    strv_foreach (part, &parts)
        strv_addf(patterns, "%.*s%s%s", (int)(open - path), path, part, close + 1);
    if (!list)
        strv_add(patterns, path);
}

static void read_line(char *line, struct strv *variables, struct strv *patterns)
{
    static const char *const commands[] = {"source", ".", "\\."};
    for (char *at = line; (at = strpbrk(at, "\t\r")); at++)
        *at = ' ';
    auto_strv struct strv words = {0};
    strv_split(&words, line, ' ');
    for (size_t i = 0; i < words.count && words.items[i][0] != '#'; i++) {
        const char *word = words.items[i];
        const size_t length = strspn(word, NAME_CHARACTERS);
        const bool assigns = length && word[length] == '=' && variables->count < MOST_VARIABLES;
        const bool loads = (i > 0 && str_among(words.items[i - 1], commands, COUNT_OF(commands))) ||
                           (i > 2 && str_equal(words.items[0], "for"));
        auto_free char *value =
            assigns || loads ? expand(assigns ? word + length + 1 : word, variables) : NULL;
        auto_free char *name = assigns ? str_copy_n(word, length) : NULL;
        if (value && value[0] == '/' && assigns && !str_equal(name, "HOME"))
            strv_setenv(variables, name, value);
        else if (value && value[0] == '/' && loads)
            add_alternatives(value, patterns);
    }
}

void sourced_list(const char *text, struct strv *variables, struct strv *patterns)
{
    auto_strv struct strv lines = {0};
    strv_split(&lines, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        read_line(lines.items[i], variables, patterns);
}
