/* SHA-256 and random names, in lower-case hex. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct hash {
    char hex[65];
};

struct hash hash_bytes(const void *bytes, size_t length);
struct hash hash_text(const char *text);
/* From the descriptor's offset to its end. Sets errno. */
bool hash_fd(int fd, struct hash *hash);
/* `bytes` random bytes, at most 32. The caller frees. */
char *hash_random_hex(size_t bytes) __attribute__((returns_nonnull));
