/* The state of a stage in its owning process, from stage_lock to stage_publish. Private to stage/. */
#pragma once

#include "stage/stage.h"
#include "stage/transaction.h"

/* What is known of an area only in memory, and so not to a recovery. */
struct live_area {
    char *given;             /* of a home area: its path as the request gives it */
    char *base, *work;       /* the tree as the script finds it, and the tree that the script writes to */
    struct strv nested;      /* the excluded paths that hold other packages: read-only, and visible */
    struct strv hard_linked; /* hard-linked files that were replaced by copies */
    struct strv reverted;    /* paths at which an earlier build's changes were undone */
    struct strv changed;     /* paths at which the script's changes are to be published */
    struct ctime_index ctime_index;
    bool exchanged; /* the copy has taken the directory's place */
};

struct stage {
    const struct stage_request *request;
    const struct user_dirs *user_dirs;
    struct metadata metadata;
    struct txn txn;
    struct live_area *live_areas; /* one for each of txn.areas */
    struct stage_view *views;
    size_t view_count;
    int project_lock, user_lock;
    int owner_lock; /* a second open of the project's lock file: see path_lock_own */
    bool open;      /* the transaction's directory exists */
    bool deferred;  /* see stage_deferred */
};

/* Turns the request into areas, outer ones first. The caller has locked the paths. */
bool areas_from_request(struct stage *stage, bool bind, struct error *err);
/* The area that a path is part of, or NULL. */
struct area *areas_find(const struct txn *txn, const char *path);
/* Adds, in sorted order, every path at which the published area will differ from what was there. */
void live_area_changes(const struct live_area *live, struct strv *paths);
