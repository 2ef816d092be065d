/* SSH's encoding of numbers and strings (RFC 4251), and the text armour around keys and signatures. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* Bytes that are being read. Once a read has failed, `broken` stays set and every later read fails. */
struct wire {
    const unsigned char *at;
    size_t left;
    bool broken;
};

struct wire wire_of(const struct buffer *bytes);
/* The next `length` bytes, or NULL. */
const unsigned char *wire_take(struct wire *wire, size_t length);
uint32_t wire_number(struct wire *wire);
struct wire wire_string(struct wire *wire);
/* The bytes of the next string, which must have exactly this length; or NULL. */
const unsigned char *wire_fixed(struct wire *wire, size_t length);
/* Whether the next string is this text. */
bool wire_expect(struct wire *wire, const char *text);

void wire_add_number(struct buffer *out, uint32_t number);
void wire_add_string(struct buffer *out, const void *bytes, size_t length);
void wire_add_text(struct buffer *out, const char *text);

char *wire_to_base64(const void *bytes, size_t length) __attribute__((returns_nonnull));
/* Passes over white space. */
bool wire_from_base64(const char *text, size_t length, struct buffer *bytes);
/* Between "-----BEGIN label-----" and "-----END label-----". */
char *wire_to_armour(const char *label, const struct buffer *bytes) __attribute__((returns_nonnull));
bool wire_from_armour(const char *label, const char *text, struct buffer *bytes);
