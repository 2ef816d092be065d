/* Signatures over a file, as `ssh-keygen -Y sign` makes them and `ssh-keygen -Y verify` checks them. */
#pragma once

#include "journal/key.h"

#define SSHSIG_NAMESPACE "stockade"

/* The armoured signature. The caller frees. */
char *sshsig_sign(const struct key *key, const struct buffer *message) __attribute__((returns_nonnull));
/* The key that the signature itself names is never trusted. */
bool sshsig_verify(const struct public_key *key, const struct buffer *message, const char *armoured,
                   struct error *err);
