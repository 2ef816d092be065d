/* Binary messages of big-endian numbers and length-prefixed strings, as in SSH (RFC 4251), TLS and DNS. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

#include <stdbool.h>
#include <stdint.h>

/* Bytes that are being read. After a failed read `broken` stays set, and every read gives zero or nothing. */
struct wire {
    const uint8_t *at;
    size_t left;
    bool broken;
};

struct wire wire_of(const struct buffer *bytes);
/* The next `length` bytes, as a reader of their own. */
struct wire wire_take(struct wire *wire, size_t length);
/* A number of `width` bytes, at most 8. */
uint64_t wire_number(struct wire *wire, size_t width);
/* The same, for a number that must be at most `most`. */
uint64_t wire_at_most(struct wire *wire, size_t width, uint64_t most);
/* Bytes that follow their own length, which is `width` bytes wide. */
struct wire wire_vector(struct wire *wire, size_t width);

/* A string is a vector with a length of four bytes. */
struct wire wire_string(struct wire *wire);
/* The bytes of the next string, which must have exactly this length; or NULL. */
const uint8_t *wire_fixed(struct wire *wire, size_t length);
/* Whether the next string is this text. */
bool wire_expect(struct wire *wire, const char *text);
/* A copy of the next string, which must hold no NUL. The caller frees. */
char *wire_text(struct wire *wire) __attribute__((returns_nonnull));
/* Adds the texts that wire_add_list wrote. */
void wire_list(struct wire *wire, struct strv *list);

void wire_add_number(struct buffer *out, uint64_t number, size_t width);
void wire_add_string(struct buffer *out, const void *bytes, size_t length);
void wire_add_text(struct buffer *out, const char *text);
/* A count of four bytes, then each text. */
void wire_add_list(struct buffer *out, const struct strv *list);
