#include "base/wire.h"

#include "base/mem.h"
#include "base/str.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <string.h>

struct wire wire_of(const struct buffer *bytes)
{
    return (struct wire){(const unsigned char *)buffer_text(bytes), bytes->length, false};
}

const unsigned char *wire_take(struct wire *wire, size_t length)
{
    wire->broken = wire->broken || length > wire->left;
    if (wire->broken)
        return NULL;
    wire->at += length;
    wire->left -= length;
    return wire->at - length;
}

uint32_t wire_number(struct wire *wire)
{
    uint32_t number = 0;
    const unsigned char *bytes = wire_take(wire, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return ntohl(number);
}

struct wire wire_string(struct wire *wire)
{
    const size_t length = wire_number(wire);
    const unsigned char *bytes = wire_take(wire, length);
    return (struct wire){bytes, bytes ? length : 0, !bytes};
}

const unsigned char *wire_fixed(struct wire *wire, size_t length)
{
    const struct wire string = wire_string(wire);
    wire->broken = wire->broken || string.left != length;
    return wire->broken ? NULL : string.at;
}

bool wire_expect(struct wire *wire, const char *text)
{
    const unsigned char *bytes = wire_fixed(wire, strlen(text));
    wire->broken = !bytes || memcmp(bytes, text, strlen(text)) != 0;
    return !wire->broken;
}

void wire_add_number(struct buffer *out, uint32_t number)
{
    const uint32_t ordered = htonl(number);
    buffer_add(out, &ordered, sizeof ordered);
}

void wire_add_string(struct buffer *out, const void *bytes, size_t length)
{
    wire_add_number(out, (uint32_t)length);
    buffer_add(out, bytes, length);
}

void wire_add_text(struct buffer *out, const char *text)
{
    wire_add_string(out, text, strlen(text));
}

char *wire_to_base64(const void *bytes, size_t length)
{
    const size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(mem_alloc(size, 1), size, bytes, length, sodium_base64_VARIANT_ORIGINAL);
}

bool wire_from_base64(const char *text, size_t length, struct buffer *bytes)
{
    auto_free unsigned char *decoded = mem_alloc(length + 1, 1);
    size_t size;
    if (sodium_base642bin(decoded, length, text, length, " \t\r\n", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    buffer_add(bytes, decoded, size);
    return true;
}

char *wire_to_armour(const char *label, const struct buffer *bytes)
{
    enum {
        COLUMNS = 70
    };
    auto_free char *encoded = wire_to_base64(buffer_text(bytes), bytes->length);
    struct buffer text = {0};
    buffer_addf(&text, "-----BEGIN %s-----\n", label);
    for (size_t at = 0, length = strlen(encoded); at < length; at += COLUMNS)
        buffer_addf(&text, "%.*s\n", COLUMNS, encoded + at);
    buffer_addf(&text, "-----END %s-----\n", label);
    return buffer_take(&text);
}

bool wire_from_armour(const char *label, const char *text, struct buffer *bytes)
{
    auto_free char *opening = str_format("-----BEGIN %s-----", label);
    auto_free char *closing = str_format("-----END %s-----", label);
    const char *start = strstr(text, opening);
    if (!start)
        return false;
    start += strlen(opening);
    const char *end = strstr(start, closing);
    return end && wire_from_base64(start, (size_t)(end - start), bytes);
}
