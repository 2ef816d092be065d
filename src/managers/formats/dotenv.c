#include "managers/formats/dotenv.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <string.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    MOST_BYTES = 1 << 20
};

/* A quoted value may span lines. Any other ends at a comment. The caller frees. */
static char *take_value(const char **at)
{
    const char *start = *at + strspn(*at, " \t"),
               *close = *start && strchr("\"'`", *start) ? strchr(start + 1, *start) : NULL;
    size_t length = close ? (size_t)(close - start - 1) : strcspn(start, "#\r\n");
    *at = close ?: start + length;
    while (!close && length && strchr(" \t", start[length - 1]))
        length--;
    struct buffer value = {0};
    for (const char *byte = start + (close != NULL), *end = byte + length; byte < end; byte++) {
        const bool newline = close && *start == '"' && str_starts(byte, "\\n");
        buffer_add(&value, newline ? "\n" : byte, 1);
        byte += newline;
    }
    return buffer_take(&value);
}

static char *fill_in(const char *text, const struct dotenv_rules *rules, const struct strv *env)
{
    struct buffer value = {0};
    while (*text) {
        const bool braced = str_starts(text, "${") && strchr(text, '}');
        const char *start = text + 1 + braced;
        const size_t length = *text == '$' && (braced || rules->bare_names) ? strspn(start, NAME_BYTES) : 0;
        if (!length || value.length > MOST_BYTES) {
            text += str_starts(text, "\\$");
            buffer_add(&value, text++, 1);
            continue;
        }
        auto_free char *name = str_copy_n(start, length);
        const char *found = strv_getenv(env, name),
                   *otherwise = braced ? str_after(start + length, ":-") : NULL;
        text = braced ? strchr(text, '}') + 1 : start + length;
        if (otherwise && !(found && *found))
            buffer_add(&value, otherwise, (size_t)(text - 1 - otherwise));
        else
            buffer_adds(&value, found ?: "");
    }
    return buffer_take(&value);
}

void dotenv_parse(const char *text, const struct dotenv_rules *rules, struct strv *env)
{
    for (const char *at = str_after(text, "\xef\xbb\xbf") ?: text; *at; at += strcspn(at, "\r\n")) {
        at += strspn(at, " \t\r\n");
        at = str_after(at, "export ") ?: at;
        auto_free char *name = str_copy_n(at, strspn(at, NAME_BYTES ".-"));
        at += strlen(name);
        at += strspn(at, " \t");
        if (!name[0] || *at != '=')
            continue;
        at++;
        auto_free char *written = take_value(&at), *value = fill_in(written, rules, env);
        if (rules->overrides || !getenv(name))
            strv_setenv(env, name, value);
    }
}

void dotenv_read(const char *dir, const char *name, const struct dotenv_rules *rules, struct strv *env)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer text = {0};
    struct error absent; /* the manager has failed on one that has to exist */
    if (file_read(AT_FDCWD, path, MOST_BYTES, &text, &absent))
        dotenv_parse(buffer_text(&text), rules, env);
}
