#include "base/hash.h"

#include "base/mem.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

static struct hash finish(crypto_hash_sha256_state *state)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    struct hash hash;
    crypto_hash_sha256_final(state, digest);
    sodium_bin2hex(hash.hex, sizeof hash.hex, digest, sizeof digest);
    return hash;
}

struct hash hash_bytes(const void *bytes, size_t length)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, bytes, length);
    return finish(&state);
}

struct hash hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

bool hash_fd(int fd, struct hash *hash)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    unsigned char chunk[65536];
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0)
        crypto_hash_sha256_update(&state, chunk, (size_t)got);
    *hash = finish(&state);
    return got == 0;
}

char *hash_random_hex(size_t bytes)
{
    unsigned char random[32];
    if (bytes > sizeof random || getentropy(random, bytes) < 0)
        abort();
    return sodium_bin2hex(mem_alloc(bytes * 2 + 1, 1), bytes * 2 + 1, random, bytes);
}
