/* Where the user's key and runs are kept, in the state directory. The caller frees the paths. */
#pragma once

#include "base/strv.h"
#include "journal/key.h"
#include "os/user_dirs.h"

enum run_files_part {
    RUN_FILE_JOURNAL,
    RUN_FILE_OUTPUTS,   /* a directory: each output under its hash */
    RUN_FILE_TOMBSTONE, /* the run was pruned, and its id stays used */
};

/* Checks that an id is safe as a file name. */
bool run_files_check_id(const char *id, struct error *err);
char *run_files_runs(const struct user_dirs *user_dirs) __attribute__((returns_nonnull));
char *run_files_path(const struct user_dirs *user_dirs, const char *id, enum run_files_part part)
    __attribute__((returns_nonnull));
/* The directory that names a project's runs until they are closed. */
char *run_files_pending(const struct user_dirs *user_dirs, const char *project)
    __attribute__((returns_nonnull));
/* Adds the ids that have a journal. */
bool run_files_list(const struct user_dirs *user_dirs, struct strv *ids, struct error *err);

/* The journal of a run that exists. `flags` are open's. */
int run_files_open(const struct user_dirs *user_dirs, const char *id, int flags, struct error *err);
/*
 * Whether a process of the run is alive. If none is, the caller has the journal's lock until it closes `fd`.
 */
bool run_files_is_running(int fd);

/* The key in `file`; or, for NULL, the user's own, which is made on first use. */
bool run_files_key(const struct user_dirs *user_dirs, const char *file, struct key *key, struct error *err);
