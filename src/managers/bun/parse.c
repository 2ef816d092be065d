#include "managers/bun/bun.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/formats/json_members.h"
#include "managers/formats/lockfile.h"

#include <string.h>

/* Blanks the comment at `at`, if there is one, and returns its last byte. Line breaks are kept. */
static char *blank_comment(char *at)
{
    const char *close = str_starts(at, "/*") ? strstr(at + 2, "*/") : NULL;
    const char *end = close ? close + 2 : at[1] == '/' ? strchrnul(at, '\n') : NULL;
    for (; end && at < end; at++)
        *at = *at == '\n' ? '\n' : ' ';
    return end ? at - 1 : at + strlen(at) - 1;
}

/* Blanks comments and trailing commas. The caller frees. */
static char *to_json(const char *bytes, size_t length)
{
    char *text = memcpy(mem_alloc(length + 1, 1), bytes, length);
    char *comma = NULL;
    bool quoted = false;
    for (char *at = text; *at; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
        } else if (*at == '/') {
            at = blank_comment(at);
        } else if (!strchr(" \t\r\n", *at)) {
            if (comma && (*at == '}' || *at == ']'))
                *comma = ' ';
            comma = *at == ',' ? at : NULL;
            quoted = *at == '"';
        }
    }
    return text;
}

json_t *bun_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err)
{
    auto_free char *text = to_json(bytes, length);
    auto_json json_t *lock = json_parse(name, text, length, 0, err);
    if (lock && !json_is_object(lock)) {
        error_input(err, "%s:1:1: expected an object", name);
        return NULL;
    }
    return TAKE(lock);
}

static bool keep_entry(void *entries, const char *key, json_t *entry, struct error *err)
{
    (void)err;
    size_t index;
    json_t *item;
    json_array_foreach (entry, index, item) {
        const char *field;
        const json_t *value;
        void *next;
        json_object_foreach_safe (item, next, field, value)
            if (lockfile_is_group(field))
                json_object_del(item, field);
    }
    return json_object_set(entries, key, entry) == 0;
}

json_t *bun_parse_entries(const char *name, const char *bytes, size_t length, struct error *err)
{
    auto_free char *text = to_json(bytes, length);
    auto_json json_t *entries = json_object();
    json_t *lock = json_members_parse(name, text, length, "packages", keep_entry, entries, err);
    json_object_set(lock, "packages", entries);
    return lock;
}
