/* A transaction on the disk: its areas, its intent and its commit record. */
#pragma once

#include "os/dir_copy.h"
#include "os/nofollow.h"
#include "os/user_dirs.h"
#include "stage/metadata.h"

#include <stdint.h>

enum area_method {
    AREA_BOUND,    /* the script writes to a copy, which is bound over the path */
    AREA_IN_PLACE, /* it writes at the path, and what was there is kept aside */
    AREA_HOME,     /* it writes to a mirror in its private HOME */
};

/* A staged path, and any others that lie in it. */
struct area {
    char *path; /* absolute, links resolved */
    enum area_method method;
    bool package;         /* a directory of the package manager's, which may be exchanged whole */
    bool synced;          /* the user's own files: what is written for it is synced */
    bool file;            /* it was a regular file */
    char *absent;         /* if it did not exist: the highest of it and its parents that did not */
    struct strv excluded; /* relative paths that are no part of it */
    struct nofollow_identity was, copy; /* of a package: its directory, and the copy of that */
};

struct txn {
    const struct metadata *metadata;
    uint64_t id;
    char *dir;       /* STORE/stages/TAG */
    char *state_dir; /* STATE/stages/TAG: there only if an area lies outside the project's node_modules */
    char *temp_name; /* the name of its temporary files */
    struct area *areas;
    size_t area_count;
    char *marked;   /* the package to mark as built, or NULL */
    bool relocated; /* it was copied or moved since it began, so identities say nothing */
    int state_dir_lock;
};

#define auto_txn AUTO(txn_free)

/* Names it, and makes nothing. */
void txn_init(struct txn *txn, const struct metadata *metadata, const struct user_dirs *user_dirs,
              uint64_t id);
void txn_free(struct txn *txn);
void area_free(struct area *area);

/* An area's file in the transaction: "new", "old" and so on. The caller frees. */
char *txn_file(const struct txn *txn, const struct area *area, const char *role);
/* How to carry entries into an area's real path. */
struct replace_options txn_replace_options(const struct txn *txn, const struct area *area);

bool txn_write_intent(struct txn *txn, struct error *err);
/* err->code is ENOENT if it has none: it had not begun, or had ended. */
bool txn_read_intent(struct txn *txn, struct error *err);
/* Once this fails, the record may or may not be there. */
bool txn_set_committed(const struct txn *txn, bool committed, bool synced, struct error *err);
bool txn_is_committed(const struct txn *txn, bool *committed, struct error *err);
/* Drops the intent, and then all else. */
bool txn_end(const struct txn *txn, struct error *err);
/*
 * Adds the projects that have a dead transaction outside themselves, and drops what ended ones left.
 * `disposable` is NULL, or as for stage_forget.
 */
void txn_find_abandoned(const struct user_dirs *user_dirs, const char *disposable, struct strv *projects);
