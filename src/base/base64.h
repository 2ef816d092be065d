/* Base64, bare and in the armour of keys and signatures. The caller frees the text. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

char *base64_encode(const void *bytes, size_t length) __attribute__((returns_nonnull));
/* Passes over white space. */
bool base64_decode(const char *text, size_t length, struct buffer *bytes);
/* Between "-----BEGIN label-----" and "-----END label-----". */
char *base64_armour(const char *label, const struct buffer *bytes) __attribute__((returns_nonnull));
bool base64_unarmour(const char *label, const char *text, struct buffer *bytes);
