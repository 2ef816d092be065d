/* Reading a binary message. A read past the end gives zeros, and marks the reader as broken for good. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wire {
    const uint8_t *at;
    size_t left;
    bool broken;
};

/* The next `length` bytes, as a reader of their own. */
static inline struct wire wire_take(struct wire *wire, size_t length)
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

/* A big-endian number of `width` bytes. */
static inline size_t wire_number(struct wire *wire, size_t width)
{
    const struct wire part = wire_take(wire, width);
    size_t number = 0;
    for (size_t i = 0; i < part.left; i++)
        number = number << 8 | part.at[i];
    return number;
}

/* Bytes that follow their own length, which is `width` bytes wide. */
static inline struct wire wire_vector(struct wire *wire, size_t width)
{
    return wire_take(wire, wire_number(wire, width));
}
