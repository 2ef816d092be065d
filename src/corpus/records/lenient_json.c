/*
 * jansson has no flag for half a surrogate pair. JSON_ALLOW_NUL still refuses a NUL in a key, and lets one in
 * a value cut it short, so that "a\u0000b" would pass for the package "a".
 */
#include "corpus/records/lenient_json.h"

#include "base/buffer.h"
#include "base/str.h"

#include <string.h>

enum {
    ESCAPE_LENGTH = 6,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    HALF_MASK = ~0x3ff,
};

/* The code unit of a \uXXXX, or -1. */
static long escaped_unit(const char *at)
{
    char digits[5] = "";
    if (!str_starts(at, "\\u"))
        return -1;
    memcpy(digits, at + 2, strnlen(at + 2, 4));
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

json_t *lenient_json_parse(const char *name, const char *bytes, size_t length, size_t flags,
                           struct error *err)
{
    auto_buffer struct buffer text = {0};
    buffer_add(&text, bytes, length);
    for (char *at = text.data; (at = strchr(at, '\\')) && at[1]; at += 2) {
        const long unit = escaped_unit(at), half = unit & HALF_MASK;
        if (half == HIGH_SURROGATE && (escaped_unit(at + ESCAPE_LENGTH) & HALF_MASK) == LOW_SURROGATE)
            at += ESCAPE_LENGTH;
        else if (!unit || half == HIGH_SURROGATE || half == LOW_SURROGATE)
            memmove(at, "\\ufffd", ESCAPE_LENGTH);
    }
    return json_parse(name, buffer_text(&text), length, flags | JSON_REJECT_DUPLICATES, err);
}
