/* The public keys whose records a corpus trusts: each file of its keys/ that ends in ".pub". */
#pragma once

#include "corpus/records/results.h"

#define KEYRING_DIR "keys"

/* {0} trusts nobody. */
struct keyring {
    struct strv keys; /* as key_public_text gives them */
};

#define auto_keyring AUTO(keyring_free)

bool keyring_read(const char *corpus, struct keyring *keyring, struct error *err);
void keyring_add(struct keyring *keyring, const struct public_key *key);
void keyring_free(struct keyring *keyring);
/* Where a runner commits this key, relative to the corpus. The caller frees. */
char *keyring_key_path(const char *key) __attribute__((returns_nonnull));

/*
 * True for a record that Stockade made, except for an instrument's failure that has no journal. False for
 * nub's.
 */
bool keyring_requires_signature(const struct result *result);
/* Whether the whole record in that directory is signed, through the journal beside it, by one of the keys. */
bool keyring_verify(const struct keyring *keyring, const char *directory, struct error *err);
