#include "managers/formats/packument.h"

#include "base/str.h"

#include <string.h>

#define INDEXED "pnpm-meta-v1 "

/* Each `at` points into a text that ends in NUL. */

/* What follows the string that opens at `at`. */
static const char *skip_string(const char *at)
{
    at++;
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
        at += 2;
    return *at ? at + 1 : at;
}

/* The value of a member of the object that opens at `at`, or NULL. */
static const char *find_member(const char *at, const char *key)
{
    static const char blanks[] = " \t\r\n";
    const size_t length = strlen(key);
    if (!at || *at != '{')
        return NULL;
    for (size_t depth = 0; *(at += strcspn(at, "\"{}"));) {
        if (*at != '"') {
            depth = *at++ == '{' ? depth + 1 : depth - 1;
            if (!depth)
                return NULL;
            continue;
        }
        const char *start = at + 1;
        at = skip_string(at);
        const char *next = at + strspn(at, blanks);
        if (depth == 1 && *next == ':' && (size_t)(at - start) == length + 1 && !memcmp(start, key, length))
            return next + 1 + strspn(next + 1, blanks);
    }
    return NULL;
}

static json_t *parse_at(const struct buffer *document, const char *at)
{
    const char *end = buffer_text(document) + document->length;
    return at && *at == '{'
               ? json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL)
               : NULL;
}

/* A line with two lengths; that many bytes of headers, and of an index; then the releases, by their offsets.
 */
static json_t *find_indexed(const struct buffer *document, const char *lengths, const char *version)
{
    char *at;
    const size_t headers = strtoul(lengths, &at, 10), index_length = strtoul(at, &at, 10);
    const size_t left = document->length - (size_t)(at - document->data);
    if (*at != '\n' || headers >= left || index_length >= left - headers)
        return NULL;
    const char *index_start = at + 1 + headers;
    auto_json json_t *index = parse_at(document, index_start);
    size_t position;
    const json_t *row;
    json_array_foreach (json_object_get(index, "versions"), position, row) {
        const size_t offset = (size_t)json_integer_value(json_array_get(row, 1));
        if (str_equal(json_string_value(json_array_get(row, 0)), version) &&
            offset < left - headers - index_length)
            return parse_at(document, index_start + index_length + offset);
    }
    return NULL;
}

json_t *packument_release(const struct buffer *document, const char *version)
{
    const char *text = buffer_text(document);
    if (str_starts(text, INDEXED))
        return find_indexed(document, text + strlen(INDEXED), version);
    /* Yarn wraps the document, and an earlier pnpm 11 puts a line of headers before it. */
    const char *versions = str_starts(text, "{\"metadata\":")
                               ? find_member(find_member(text, "metadata"), "versions")
                               : find_member(text, "versions");
    if (!versions && strchr(text, '\n'))
        versions = find_member(strchr(text, '\n') + 1, "versions");
    return parse_at(document, find_member(versions, version));
}
