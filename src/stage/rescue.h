/*
 * Saves what may be the user's work, before the stage replaces or removes it. A file goes to
 * STATE/rescued/ID/ITS/REAL/PATH, and stays there until the user deletes it.
 */
#pragma once

#include "stage/transaction.h"

struct rescue {
    const char *from;      /* a file, a link or a tree. It may be absent */
    const char *real;      /* the path at which the user knows it */
    const char *twin;      /* or NULL. What this tree has with the same content is not saved */
    struct timespec since; /* nor is what was last written before this */
    /* A script chose the tree, so what can never be copied is passed over: it must not stop a rollback. */
    bool lenient;
};

/* Can be repeated. An earlier copy with other content is kept too. */
bool rescue_save(const struct txn *txn, const struct rescue *rescue, struct error *err);
/* Adds the project's directories of saved files that nobody has been told of, and forgets them. */
void rescue_take_untold(const struct user_dirs *user_dirs, const char *project, struct strv *dirs);
/* The user has been told of this directory. */
void rescue_mark_told(const char *dir);

/* Saves files outside any stage, all in one directory. Set the first two; the rest starts as zero. */
struct rescue_batch {
    const char *project;
    const struct user_dirs *user_dirs;
    struct metadata metadata;
    struct txn txn; /* it is never begun */
};

#define auto_rescue_batch AUTO(rescue_batch_free)

bool rescue_batch_save(struct rescue_batch *batch, const char *path, struct error *err);
void rescue_batch_free(struct rescue_batch *batch);

/* Whether a failure passes, or the user can mend it. Any other is due to what is in the tree. */
bool rescue_is_worth_retrying(int code);
