/* Where the user's key and runs are kept, in the state directory. Paths that are returned are the caller's.
 */
#pragma once

#include "base/strv.h"
#include "journal/key.h"
#include "os/user_dirs.h"

enum store_part {
    STORE_JOURNAL,
    STORE_OUTPUTS,   /* a directory: each output under its hash */
    STORE_TOMBSTONE, /* the run was pruned, and its id stays used */
};

/* An id is a safe file name. */
bool store_check_id(const char *id, struct error *err);
char *store_runs(const struct places *places) __attribute__((returns_nonnull));
char *store_path(const struct places *places, const char *id, enum store_part part)
    __attribute__((returns_nonnull));
/* The directory that names a project's runs until they are closed. */
char *store_pending(const struct places *places, const char *project) __attribute__((returns_nonnull));
/* Adds the ids that have a journal. */
bool store_list(const struct places *places, struct strv *ids, struct error *err);

/* The journal of a run that exists. `flags` are open's. */
int store_open(const struct places *places, const char *id, int flags, struct error *err);
/* Whether a process of the run is alive. If none is, the caller holds the journal until it closes `fd`. */
bool store_is_running(int fd);

/* The key in `file`; or, for NULL, the user's own, which is made on first use. */
bool store_key(const struct places *places, const char *file, struct key *key, struct error *err);
