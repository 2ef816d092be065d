/*
 * Runs in a bundle, and their verification:
 *     runs/ID/journal.jsonl    runs/ID/outputs/SHA256    attachments/NAME
 *     attachments/stockade-inventories/SHA256
 */
#pragma once

#include "journal/audit.h"
#include "os/user_dirs.h"

struct export_request {
    struct strv ids;
    struct strv attachments; /* files or directories, to be covered too */
    const char *out;         /* a directory that is new or empty */
    const struct key *key;   /* the one that signed every run */
};

/* Paths in a bundle. The caller frees. */
char *export_journal_path(const char *id) __attribute__((returns_nonnull));
char *export_inventory_path(const char *hash) __attribute__((returns_nonnull));

/* Both return {"manifest": its SHA-256, "complete", "records", "runs": [{"id", "state", "records", "head"}]}.
 * An agent's run also has its "budget", and its "parent" and "children" where it has them.
 */

/* The bundle appears whole or not at all. A run's children are exported with it. */
json_t *export_write(const struct user_dirs *user_dirs, const struct export_request *request,
                     struct error *err);
/*
 * Needs no state, and trusts only the key. ERROR_FAILED means that the bundle is invalid. The report on a
 * bundle from `make evidence` also has "cases": {"whole", "counts"}.
 */
json_t *export_verify(const char *dir, const struct public_key *key, struct error *err);
