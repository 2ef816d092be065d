/* The state of a stage in its owning process, from stage_lock to stage_publish. Private to stage/. */
#pragma once

#include "stage/built/package_record.h"
#include "stage/snapshot.h"
#include "stage/stage.h"
#include "stage/transaction.h"

/* What is known of an area only in memory, and so not to a recovery. */
struct live_area {
    char *base, *work;       /* the tree as the script finds it, and the tree that the script writes to */
    struct strv nested;      /* the excluded paths that hold other packages: read-only, and visible */
    struct strv hard_linked; /* hard-linked files that were replaced by copies */
    struct strv reverted;    /* paths at which an earlier build's changes were undone */
    struct strv changed;     /* paths at which the script's changes are to be published */
    struct strv displaced;   /* what that undid, or took away, and is not known to be a script's work */
    struct strv borrowed;    /* the user's own entries in directories that it took away */
    struct strv held;        /* of a cache: the excluded paths that it held already */
    struct strv copied;      /* those of its files that the script gets a private copy of */
    struct snapshot start;   /* of a bound area: the real tree, when it was copied */
    struct ctime_index ctime_index;
    bool unseen;    /* it is a STAGE_UNDO path */
    bool scratch;   /* it is a STAGE_SCRATCH path */
    bool exchanged; /* the copy has taken the directory's place */
};

struct stage {
    const struct stage_request *request;
    const struct user_dirs *user_dirs;
    struct metadata metadata;
    struct txn txn;
    struct live_area *live_areas;  /* one for each of txn.areas */
    struct package_record earlier; /* of the marked package */
    json_t *overtaken;             /* see package_record_add_overtaken */
    struct stage_aliases aliases;
    struct write_logger logger; /* its descriptor is -1 if there is no log */
    int seen_log;               /* of WRITE_LOG_SEEN */
    struct strv area_paths;
    char *private_home;
    struct stage_view *views;
    size_t view_count;
    int project_lock, user_lock;
    int owner_lock; /* a second open of the project's lock file: see path_lock_own */
    bool open;      /* the transaction's directory exists */
    bool deferred;  /* see stage_deferred */
};

void stage_add_view(struct stage *stage, const char *path, enum stage_access access, const char *source);
/* Logs a write that the stage itself is about to make in an area. */
bool stage_log_own(struct stage *stage, const struct area *area, enum write_kind kind,
                   const struct strv *paths, struct error *err);

/* Turns the request into areas, outer ones first. The caller has locked the paths. */
bool areas_from_request(struct stage *stage, const struct stage_setting *setting, struct error *err);
/* The area that a path is part of, or NULL. */
struct area *areas_find(const struct txn *txn, const char *path);
/* Adds, in sorted order, every path at which the published area will differ from what was there. */
void live_area_changes(const struct live_area *live, struct strv *paths);
