/* Decompresses a raw DEFLATE stream (RFC 1951). It is made for small files, and is not quick. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False unless the stream is well formed, and gives exactly `size` bytes. `out` has room for that many. */
bool inflate_exactly(const char *in, size_t length, char *out, size_t size);
