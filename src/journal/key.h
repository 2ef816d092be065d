/* Ed25519 keys, in the files that ssh-keygen and openssl write. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"

#define KEY_TYPE "ssh-ed25519"

struct public_key {
    unsigned char bytes[32];
};

struct signature {
    unsigned char bytes[64];
};

struct key {
    unsigned char secret[64];
    struct public_key public;
};

#define auto_key AUTO(key_wipe)

/* An OpenSSH or PKCS #8 private key with no passphrase. `name` stands for the text in messages. */
bool key_parse(const char *name, const char *text, struct key *key, struct error *err);
bool key_read(const char *path, struct key *key, struct error *err);
/* Makes the key if there is none. Processes that race all get the same key. */
bool key_read_or_make(const char *path, struct key *key, struct error *err);
void key_wipe(struct key *key);

/* "ssh-ed25519 AAAA...". The caller frees. */
char *key_public_text(const struct public_key *key) __attribute__((returns_nonnull));
/* Adds the key in SSH's encoding. */
void key_public_blob(const struct public_key *key, struct buffer *blob);
/* The text holds one key, with anything before or after it: a .pub file, or a line of allowed signers. */
bool key_parse_public(const char *name, const char *text, struct public_key *key, struct error *err);
bool key_read_public(const char *path, struct public_key *key, struct error *err);

struct signature key_sign(const struct key *key, const void *bytes, size_t length);
bool key_verify(const struct public_key *key, const struct signature *signature, const void *bytes,
                size_t length);
/* A digest that only the key's holder can compute, so that a guessed secret cannot be tried against it. */
struct hash key_digest(const struct key *key, const struct buffer *bytes);
