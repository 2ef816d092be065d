#include "base/wire.h"

#include "base/mem.h"
#include "base/str.h"

#include <string.h>

struct wire wire_of(const struct buffer *bytes)
{
    return (struct wire){(const uint8_t *)buffer_text(bytes), bytes->length, false};
}

struct wire wire_take(struct wire *wire, size_t length)
{
    if (wire->broken || length > wire->left) {
        *wire = (struct wire){wire->at, 0, true};
        return *wire;
    }
    const struct wire part = {wire->at, length, false};
    wire->at += length;
    wire->left -= length;
    return part;
}

uint64_t wire_number(struct wire *wire, size_t width)
{
    const struct wire part = wire_take(wire, width);
    uint64_t number = 0;
    for (size_t i = 0; i < part.left; i++)
        number = number << 8 | part.at[i];
    return number;
}

uint64_t wire_at_most(struct wire *wire, size_t width, uint64_t most)
{
    const uint64_t number = wire_number(wire, width);
    wire->broken = wire->broken || number > most;
    return wire->broken ? 0 : number;
}

struct wire wire_vector(struct wire *wire, size_t width)
{
    return wire_take(wire, wire_number(wire, width));
}

struct wire wire_string(struct wire *wire)
{
    return wire_vector(wire, 4);
}

const uint8_t *wire_fixed(struct wire *wire, size_t length)
{
    const struct wire string = wire_string(wire);
    wire->broken = wire->broken || string.left != length;
    return wire->broken ? NULL : string.at;
}

bool wire_expect(struct wire *wire, const char *text)
{
    const uint8_t *bytes = wire_fixed(wire, strlen(text));
    wire->broken = !bytes || memcmp(bytes, text, strlen(text)) != 0;
    return !wire->broken;
}

char *wire_text(struct wire *wire)
{
    const struct wire string = wire_string(wire);
    char *text = mem_alloc(string.left + 1, 1);
    if (string.left)
        memcpy(text, string.at, string.left);
    wire->broken = wire->broken || strlen(text) != string.left;
    return text;
}

void wire_list(struct wire *wire, struct strv *list)
{
    for (uint64_t count = wire_number(wire, 4); count && !wire->broken; count--)
        strv_take(list, wire_text(wire));
}

void wire_add_number(struct buffer *out, uint64_t number, size_t width)
{
    uint8_t bytes[8];
    for (size_t i = width; i-- > 0; number >>= 8)
        bytes[i] = (uint8_t)number;
    buffer_add(out, bytes, width);
}

void wire_add_string(struct buffer *out, const void *bytes, size_t length)
{
    wire_add_number(out, length, 4);
    buffer_add(out, bytes, length);
}

void wire_add_text(struct buffer *out, const char *text)
{
    wire_add_string(out, text, strlen(text));
}

void wire_add_list(struct buffer *out, const struct strv *list)
{
    wire_add_number(out, list->count, 4);
    strv_foreach (text, list)
        wire_add_text(out, text);
}
