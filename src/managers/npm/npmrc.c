#include "managers/npm/npmrc.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "os/file.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define PREFIX "npm_config_"

enum {
    MOST_BYTES = 1 << 20
};

/* As in npm, a no-break space and a byte-order mark count as blanks. */
static char *trim(const char *text, size_t length)
{
    static const char *const blanks[] = {" ", "\t", "\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t before = 0; before != length;) {
        before = length;
        for (size_t i = 0; i < COUNT_OF(blanks); i++) {
            const size_t size = strlen(blanks[i]);
            if (length >= size && memcmp(text, blanks[i], size) == 0)
                text += size, length -= size;
            if (length >= size && memcmp(text + length - size, blanks[i], size) == 0)
                length -= size;
        }
    }
    return str_copy_n(text, length);
}

/* NULL for a key that npm does not pass on: "_authToken", "//host/:_auth", "@scope:registry", "list[]". */
static char *variable_for(const char *key)
{
    if (!isalnum((unsigned char)key[0]) || strpbrk(key, ":/[ $"))
        return NULL;
    char *name = str_format(PREFIX "%s", key);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : tolower((unsigned char)*at));
    return name;
}

static char *unquote(const char *text)
{
    char *value = trim(text, strlen(text));
    const size_t length = strlen(value);
    const bool quoted = length > 1 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    auto_free char *whole = value;
    return quoted ? str_copy_n(whole + 1, length - 2) : trim(whole, strcspn(whole, ";#"));
}

/* Replaces each ${NAME}, and each ${NAME?}, which may be unset. */
static char *expand_variables(const char *text, bool *secret)
{
    auto_buffer struct buffer value = {0};
    for (const char *open, *close; (open = strstr(text, "${")) && (close = strchr(open, '}'));) {
        const bool optional = close[-1] == '?';
        auto_free char *name = str_copy_n(open + 2, (size_t)(close - open - 2 - optional));
        const char *found = getenv(name);
        if (!found && !optional)
            return NULL;
        *secret |= found && !str_equal(name, "HOME") && !environment_keeps(name, found);
        buffer_addf(&value, "%.*s%s", (int)(open - text), text, found ? found : "");
        text = close + 1;
    }
    buffer_adds(&value, text);
    return buffer_take(&value);
}

static void add_scope(const char *key, const char *url, struct npmrc *npmrc)
{
    auto_free char *scope = str_copy_n(key, strcspn(key, ":="));
    if (key[0] == '@' && str_equal(key + strlen(scope), ":registry"))
        strv_setenv(&npmrc->scopes, scope, url);
}

void npmrc_parse(const char *text, struct npmrc *npmrc)
{
    auto_strv struct strv lines = {0};
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\r\n");
        strv_take(&lines, str_copy_n(text, length));
    }
    strv_foreach (line, &lines) {
        const size_t key_length = strcspn(line, "=");
        auto_free char *key = trim(line, key_length);
        if (key[0] == '[')
            break; /* what follows belongs to sections, which npm does not pass on */
        auto_free char *name = variable_for(key);
        auto_free char *written = unquote(line[key_length] ? line + key_length + 1 : "true");
        add_scope(key, written, npmrc);
        bool secret = false;
        auto_free char *value = name ? expand_variables(written, &secret) : NULL;
        if (!value)
            continue;
        strv_setenv(&npmrc->settings, name, str_equal(value, "false") ? "" : value);
        if (secret)
            strv_add_once(&npmrc->derived, name);
    }
}

static void read_file(const char *dir, const char *name, struct npmrc *npmrc)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer text = {0};
    struct error ignored; /* npm too skips a file that it cannot read */
    if (file_read(AT_FDCWD, path, MOST_BYTES, &text, &ignored))
        npmrc_parse(buffer_text(&text), npmrc);
}

void npmrc_read(const char *root, const char *home, struct npmrc *npmrc)
{
    auto_strv struct strv given = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *value = strchr(*entry, '=');
        if (!value || !value[1] || strncasecmp(*entry, PREFIX, strlen(PREFIX)) != 0)
            continue;
        const char *start = *entry + strlen(PREFIX);
        auto_free char *key = str_copy_n(start, (size_t)(value - start));
        auto_free char *name = variable_for(key);
        add_scope(key, value + 1, npmrc);
        if (name)
            strv_setenv(&given, name, value + 1);
    }
    const char *user_file = strv_getenv(&given, PREFIX "userconfig");
    read_file(home, user_file ? user_file : ".npmrc", npmrc);
    read_file(root, ".npmrc", npmrc);
    strv_foreach (entry, &given) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        strv_setenv(&npmrc->settings, name, strv_getenv(&given, name));
    }
}

void npmrc_free(struct npmrc *npmrc)
{
    strv_free(&npmrc->settings);
    strv_free(&npmrc->derived);
    strv_free(&npmrc->scopes);
}
