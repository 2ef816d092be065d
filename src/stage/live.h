/* A live stage, as the files that take it from stage_lock to stage_publish share it. */
#pragma once

#include "stage/stage.h"
#include "stage/transaction.h"

/* What only the living process knows of an area. */
struct live_area {
    char *given;             /* of a home area: its path as it was asked for */
    char *base, *work;       /* the tree as the script finds it, and the one that it writes to */
    struct strv nested;      /* the holes that are other packages: read-only, and visible */
    struct strv hard_linked; /* hard-linked files that were replaced by copies */
    struct strv reverted;    /* where an earlier build's changes were taken back */
    struct strv changed;     /* where the script's changes are to be published */
    struct ctime_index ctime_index;
    bool exchanged; /* its copy has taken its place */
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
    bool open;      /* it has a directory in the store */
    bool deferred;  /* see stage_deferred */
};

/* Turns the request into areas, outer ones first. The paths are locked. */
bool areas_from_request(struct stage *stage, bool bind, struct error *err);
/* The area that a path is part of, or NULL. */
struct area *areas_find(const struct txn *txn, const char *path);
/* Adds, sorted, every path at which the published area will differ from what was there. */
void live_area_changes(const struct live_area *live, struct strv *paths);
