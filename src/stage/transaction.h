/* A transaction on the disk: its areas, its intent and its commit record. */
#pragma once

#include "os/dir_copy.h"
#include "os/nofollow.h"
#include "os/user_dirs.h"
#include "stage/metadata.h"

#include <stdint.h>

#define TXN_RESCUED "rescued"

enum area_method {
    AREA_BOUND,    /* the script writes to a copy, which is bound over the path */
    AREA_IN_PLACE, /* the script writes at the path, and what was there is kept aside */
    AREA_MIRRORED, /* only in an intent of version 1: see stage/built/version1.h */
};

/* A staged path, and any others that lie in it. */
struct area {
    char *path; /* absolute, links resolved */
    enum area_method method;
    bool package;         /* a directory of the package manager's, which may be exchanged whole */
    bool synced;          /* the user's own files: their backups and published copies are synced */
    bool cache;           /* a directory that projects share: the script may only add to it */
    bool file;            /* the path was a regular file */
    char *absent;         /* if the path did not exist: its highest missing ancestor, or the path itself */
    struct strv excluded; /* relative paths that are left out of the area */
    struct nofollow_identity was, copy; /* of a package: its directory, and the copy of that */
};

struct txn {
    const struct metadata *metadata;
    uint64_t id;
    char *dir;        /* node_modules/.stockade/stages/ID */
    char *state_dir;  /* STATE/stages/ID: exists only if an area lies outside the project's node_modules */
    char *rescue_dir; /* STATE/rescued/ID: see stage/rescue.h */
    char *temp_name;  /* the name of its temporary files */
    struct area *areas;
    size_t area_count;
    char *marked;   /* the package to mark as built, or NULL */
    bool relocated; /* the project has been copied or moved, so `was` and `copy` identify nothing */
    int state_dir_lock;
    int version; /* of its intent */
};

#define auto_txn AUTO(txn_free)

/* Sets the paths, and creates nothing. */
void txn_init(struct txn *txn, const struct metadata *metadata, const struct user_dirs *user_dirs,
              uint64_t id);
void txn_free(struct txn *txn);
void area_free(struct area *area);

/* An area's file in the transaction: "new", "old" and so on. The caller frees. */
char *txn_file(const struct txn *txn, const struct area *area, const char *role);
/* The directory that holds the files of stage/write_log.h. */
const char *txn_log_dir(const struct txn *txn);
/* The options for copying entries to an area's real path. */
struct replace_options txn_replace_options(const struct txn *txn, const struct area *area);

bool txn_write_intent(struct txn *txn, struct error *err);
/* err->code is ENOENT if there is no intent: the transaction had not begun, or had ended. */
bool txn_read_intent(struct txn *txn, struct error *err);
/*
 * For a transaction whose node_modules has been deleted: takes the lock on its state directory, and reads the
 * copy of the intent that is there. False if it is alive, another project's, or has nothing to roll back.
 */
bool txn_read_orphan(struct txn *txn);
/* After a failure, the commit record may or may not be there. */
bool txn_set_committed(const struct txn *txn, bool committed, bool synced, struct error *err);
bool txn_is_committed(const struct txn *txn, bool *committed, struct error *err);
/* Removes the intent, and then the transaction's other files. */
bool txn_end(const struct txn *txn, struct error *err);
/*
 * Adds the projects with a dead transaction that reaches outside their node_modules, and removes what ended
 * transactions left in the state directory. `disposable` is NULL, or the prefix of stage_forget.
 */
void txn_find_abandoned(const struct user_dirs *user_dirs, const char *disposable, struct strv *projects);
