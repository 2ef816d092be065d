#include "managers/yarn/yarn.h"

#include "base/str.h"
#include "managers/formats/lockfile.h"

#include <string.h>

/* A quoted or a bare word, which ends before any of `stops`. NULL if there is none. */
static json_t *take_word(const char **at, const char *stops)
{
    const char *start = *at + strspn(*at, " ");
    if (*start != '"') {
        *at = start + strcspn(start, stops);
        return *at > start ? json_stringn(start, (size_t)(*at - start)) : NULL;
    }
    const char *close = start + 1;
    while ((unsigned char)*close >= ' ' && *close != '"' && *close != '\\')
        close++;
    json_t *plain = *close == '"' ? json_stringn(start + 1, (size_t)(close - start - 1)) : NULL;
    if (plain) {
        *at = close + 1;
        return plain;
    }
    json_error_t stop;
    json_t *word = json_loads(start, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &stop);
    *at = word ? start + stop.position : start;
    return word;
}

/* This and take_field return what was expected at *at, or NULL if the line is good. */
static const char *take_patterns(const char **at, json_t *lock, json_t *entry)
{
    json_t *patterns = json_array();
    json_object_set_new(entry, "patterns", patterns);
    for (;; (*at)++) {
        auto_json json_t *pattern = take_word(at, ",: ");
        if (!pattern)
            return "a pattern";
        json_array_append(patterns, pattern);
        json_object_set(lock, json_string_value(pattern), entry);
        if (**at != ',')
            return str_equal(*at, ":") ? NULL : "\":\" after the patterns";
    }
}

/* `section` is the entry's open list, such as "dependencies", which takes the nested lines. */
static const char *take_field(const char **at, json_t *entry, json_t **section, bool nested,
                              bool entries_only)
{
    auto_json json_t *key = take_word(at, ": ");
    if (!key || !entry)
        return entry ? "a field" : "a pattern, not indented";
    const bool opens = str_equal(*at, ":");
    auto_json json_t *value = opens ? json_object() : take_word(at, " ");
    if (!opens && (!value || **at))
        return value ? "the end of the line" : "a value";
    if (nested) {
        json_object_set(*section, json_string_value(key), value);
    } else if (!str_equal(json_string_value(key), "patterns")) {
        if (!entries_only || !lockfile_is_group(json_string_value(key)))
            json_object_set(entry, json_string_value(key), value);
        json_decref(*section);
        *section = TAKE(value);
    }
    return NULL;
}

static json_t *parse(const char *name, const char *bytes, size_t length, bool entries_only, struct error *err)
{
    auto_json json_t *lock = json_object();
    auto_json json_t *entry = NULL;
    auto_json json_t *section = NULL;
    const char *const end = bytes + length;
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        bytes += 3;
    for (size_t number = 1; bytes < end; number++) {
        const char *stop = bytes;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        const char *next = stop + (end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0 ? 2 : stop < end);
        while (stop > bytes && (stop[-1] == ' ' || stop[-1] == '\t'))
            stop--;
        auto_free char *line = str_copy_n(bytes, (size_t)(stop - bytes));
        const size_t indent = strspn(line, " ");
        const char *at = line + indent, *expected = NULL;
        if (memchr(bytes, '\0', (size_t)(stop - bytes))) {
            expected = "UTF-8 text";
        } else if (*at && *at != '#' && indent) {
            expected = take_field(&at, entry, &section, indent > 2, entries_only);
        } else if (*at && *at != '#') {
            json_decref(entry);
            json_decref(TAKE(section));
            entry = json_object();
            expected = take_patterns(&at, lock, entry);
        }
        if (expected) {
            error_input(err, "%s:%zu:%td: expected %s", name, number, at - line + 1, expected);
            return NULL;
        }
        bytes = next;
    }
    return TAKE(lock);
}

json_t *yarn1_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err)
{
    return parse(name, bytes, length, false, err);
}

json_t *yarn1_parse_entries(const char *name, const char *bytes, size_t length, struct error *err)
{
    return parse(name, bytes, length, true, err);
}
