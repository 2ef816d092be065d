/* The edits by which a runner claims rows, closes them and releases them. */
#pragma once

#include "corpus/corpus.h"
#include "corpus/records/results.h"
#include "os/user_dirs.h"

/* A runner's claim on rows. The caller sets the first group. */
struct claim {
    const struct corpus *corpus;
    const struct user_dirs *user_dirs;
    const char *run, *key; /* its id, and its public key's text */
    enum grant_os os;
    uint64_t slice, stale_minutes;

    bool probed, online; /* whether this machine is online: probed once, and only if a row depends on it */
    json_t *rows;        /* what claim_take took */
    size_t reclaimed, resumed;
};

/* A measurement on its way into the corpus. */
struct submission {
    const struct claim *claim;
    const struct result *result;
    const char *directory; /* where its files are now */

    enum row_status status; /* what became of the row. ROW_CLAIMED: it is no longer this runner's */
    json_int_t attempts;
};

/* For `reclaim`, and the start of a slice. `os` may be GRANT_OS_COUNT. Gives the number of rows. */
size_t claim_reclaim(struct changeset *changeset, enum grant_os os, uint64_t minutes);

/* Takes a struct claim. Reclaims stale rows, closes those that already have a record, and claims a slice. */
corpus_edit claim_take;
/* Takes a struct claim. Makes the rows that it still holds pending again. */
corpus_edit claim_release;
/*
 * Takes a struct submission. Also renews the runner's other rows, so that they do not go stale in a long
 * slice.
 */
corpus_edit claim_close;
