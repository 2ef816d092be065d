/* A bundle: a directory whose every file is listed, by its hash, in a manifest with an SSH signature. */
#pragma once

#include "base/json.h"
#include "journal/key.h"

#define BUNDLE_MANIFEST "manifest.json"
#define BUNDLE_SIGNATURE "manifest.json.sig"

enum {
    BUNDLE_VERSION = 1
};

/* Lists the directory's files in the manifest, beside `contents`; then writes and signs it. */
bool bundle_sign(const char *dir, const json_t *contents, const struct key *key, struct hash *manifest_hash,
                 struct error *err);
/*
 * The manifest, if the key signed it and its "files" are exactly the directory's. ERROR_FAILED means that the
 * bundle is invalid, and ERROR_INPUT that its format is newer.
 */
json_t *bundle_open(int dir, const struct public_key *key, struct hash *manifest_hash, struct error *err);
/* The manifest as it stands: only its format is checked. */
json_t *bundle_read_unverified(int dir, struct error *err);
/* Opens a file to read. A bundle is untrusted, so no link is followed, and only a regular file is opened. */
int bundle_open_file(int dir, const char *path, struct error *err);
