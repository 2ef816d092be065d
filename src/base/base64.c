#include "base/base64.h"

#include "base/mem.h"
#include "base/str.h"

#include <sodium.h>
#include <string.h>

char *base64_encode(const void *bytes, size_t length)
{
    const size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(mem_alloc(size, 1), size, bytes, length, sodium_base64_VARIANT_ORIGINAL);
}

bool base64_decode(const char *text, size_t length, struct buffer *bytes)
{
    auto_free unsigned char *decoded = mem_alloc(length + 1, 1);
    size_t size;
    if (sodium_base642bin(decoded, length, text, length, " \t\r\n", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    buffer_add(bytes, decoded, size);
    return true;
}

char *base64_armour(const char *label, const struct buffer *bytes)
{
    enum {
        COLUMNS = 70
    };
    auto_free char *encoded = base64_encode(buffer_text(bytes), bytes->length);
    struct buffer text = {0};
    buffer_addf(&text, "-----BEGIN %s-----\n", label);
    for (size_t at = 0, length = strlen(encoded); at < length; at += COLUMNS)
        buffer_addf(&text, "%.*s\n", COLUMNS, encoded + at);
    buffer_addf(&text, "-----END %s-----\n", label);
    return buffer_take(&text);
}

bool base64_unarmour(const char *label, const char *text, struct buffer *bytes)
{
    auto_free char *opening = str_format("-----BEGIN %s-----", label);
    auto_free char *closing = str_format("-----END %s-----", label);
    const char *start = strstr(text, opening);
    if (!start)
        return false;
    start += strlen(opening);
    const char *end = strstr(start, closing);
    return end && base64_decode(start, (size_t)(end - start), bytes);
}
