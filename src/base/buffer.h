/* A growing run of bytes. {0} is empty. Once not empty, a NUL follows the last byte. */
#pragma once

#include "base/auto.h"

#include <stddef.h>

struct buffer {
    char *data;
    size_t length, capacity;
};

#define auto_buffer AUTO(buffer_free)

void buffer_free(struct buffer *buffer);
void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_adds(struct buffer *buffer, const char *text);
/* A NUL from "%c" is kept. */
void buffer_addf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Drops bytes from the front. */
void buffer_consume(struct buffer *buffer, size_t length);
/* The contents as a string: never NULL. buffer_take leaves the buffer empty, and the caller frees. */
const char *buffer_text(const struct buffer *buffer) __attribute__((returns_nonnull));
char *buffer_take(struct buffer *buffer) __attribute__((returns_nonnull));
