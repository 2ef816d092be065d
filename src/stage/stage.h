/*
 * A transaction over the paths that one call may write: afterwards they are all new, or all as they were.
 *
 *     stage_lock -> stage_begin -> (run, with stage_views) -> stage_seal -> stage_commit -> stage_publish
 *
 * From stage_begin until stage_commit has succeeded, stage_roll_back undoes everything. Whatever a crash
 * leaves is published or rolled back by stage_recover. docs/stage.md has the files and the order of the
 * steps.
 */
#pragma once

#include "base/json.h"
#include "os/user_dirs.h"
#include "stage/path_lock.h"
#include "stage/write_log.h"

#include <stdint.h>

enum {
    /* Under one staged path: */
    STAGE_MOST_ENTRIES = 500000,
    STAGE_MOST_CHANGES = 100000,
    STAGE_MOST_DEPTH = 100,
    STAGE_MOST_PATH = 2048,
    /* Of the files that one call adds or changes: */
    STAGE_MOST_GIBIBYTES = 8,
    /*
     * The jail enforces this while the call runs: the names that the call makes anywhere, temporary ones too.
     */
    STAGE_MOST_MADE = 200000,
    /* Of stage_lock_descriptors: */
    STAGE_MOST_LOCKS = 3,
};

/* In the private HOME: the copies of STAGE_VIEW_PRIVATE. */
#define STAGE_COPIES ".stockade-copies"

enum stage_kind {
    /*
     * A package's directory, swapped whole. The packages in its own `node_modules` are left out. One
     * STAGE_PACKAGE path may lie in another (pnpm: `.pnpm/x@1` and `.pnpm/x@1/node_modules/x`).
     */
    STAGE_PACKAGE,
    /* pnpm's private directory around a package: as STAGE_PACKAGE, but its `node_modules` is part of it. */
    STAGE_PRIVATE,
    /* Any other file or directory, which need not exist. Links in the path are followed. */
    STAGE_PATH,
    /* A path that projects share, in the home or not. If it is a directory, the call may only add to it. */
    STAGE_HOME_WRITE,
    /* Below the real HOME. It is only made visible in the private HOME. */
    STAGE_HOME_READ,
    /* What an earlier build changed there is taken back, and the call gets no access to it. */
    STAGE_UNDO,
    /*
     * As STAGE_PATH, but never worked on in a copy: parts of it may be another user's, where a write has to
     * fail at once.
     */
    STAGE_OUTSIDE,
    /* As STAGE_OUTSIDE, for a place that stage_clear_scratch puts back as it was. */
    STAGE_SCRATCH,
};

struct stage_path {
    char *path; /* absolute */
    enum stage_kind kind;
};

/* {0} stages nothing: every step then succeeds, and touches no file. */
struct stage_request {
    char *project; /* absolute, links resolved */
    struct stage_path *paths;
    size_t path_count;
    bool alone; /* it conflicts with every call of the project that stages anything */
    /*
     * A new link may lead into a staged path, or to an absolute path that `is_installed` (which may be NULL)
     * finds in one of `packages`. It may lead to a program that is one of `tools`, or below one; a link to
     * anything else there is dropped. Any other link is refused.
     */
    bool (*is_installed)(const void *packages, const char *path);
    const void *packages;
    struct strv tools;
    /*
     * The directory, one of the STAGE_PACKAGE paths, that the commit marks as built (stage/built/marker.h),
     * or NULL. This build starts by taking back an earlier one's changes to packages.
     */
    char *marked;
    char *fingerprint;
    /*
     * If not NULL, a directory that is laid out as the project is. The build starts from its copies of the
     * `restarted` paths instead. The first is `marked`, or the STAGE_PRIVATE path around it. The others lie
     * in other packages, and are left alone where another build that stands has changed them.
     */
    char *pristine;
    struct strv restarted;
};

#define auto_stage_request AUTO(stage_request_free)

void stage_request_add(struct stage_request *request, enum stage_kind kind, const char *path);
/* Adds each of these paths as STAGE_UNDO, unless it is gone, or overlaps one that the request has. */
void stage_request_add_undo(struct stage_request *request, const struct strv *paths);
/* Whether it has a STAGE_HOME_WRITE path. The call's HOME is then the real one. */
bool stage_request_writes_home(const struct stage_request *request);
/* The pristine copy of a path, if the build starts from that; else NULL. The caller frees. */
char *stage_request_pristine(const struct stage_request *request, const char *path);
void stage_request_free(struct stage_request *request);

enum stage_access {
    STAGE_VIEW_KEEP, /* no write */
    STAGE_VIEW_READ,
    STAGE_VIEW_WRITE,
    STAGE_VIEW_PRIVATE, /* the call works on `source`, a copy of the file */
};

/* A rule that the jail needs. For the same path, a writable view wins over a read-only one. */
struct stage_view {
    char *path;
    enum stage_access access;
    char *source; /* the directory to bind over the path, or NULL */
    bool shared;  /* the user may write there too, so each of the call's writes has to be in the write log */
};

/*
 * Kills whatever is left of the call that stage_begin was given this id for. The id comes from the disk, and
 * is not trusted.
 */
typedef void stage_reaper(uint64_t id, void *context);

struct stage_recovery {
    stage_reaper *reap; /* may be NULL */
    void *context;
    bool wait; /* for the locks of a dead owner, which its jail holds until the script's processes are dead */
    /*
     * If not NULL, an array that gains for each transaction {"tag": 16 hex digits, "outcome":
     * "rolled-back"|"published", "paths": [...]}.
     */
    json_t *recovered;
};

/* Publishes or rolls back the project's transactions whose owner is dead. Cheap if there are none. */
bool stage_recover(const char *project, const struct user_dirs *user_dirs,
                   const struct stage_recovery *recovery, struct error *err);
/*
 * For when a transaction's owner was killed. Once the jail is dead and the keeper has closed its copies
 * of stage_lock_descriptors, this does what the owner's stage_roll_back would have done.
 * It waits up to a second for the dying owner's locks. It does nothing, and succeeds, if the
 * transaction does not exist, is committed, or is still held by another process. Only `user_dirs->state` is
 * read.
 */
bool stage_roll_back_abandoned(const char *project, const struct user_dirs *user_dirs, uint64_t id,
                               struct error *err);

struct stage;

#define auto_stage AUTO(stage_free)

/*
 * Waits until no other call holds a path at, above or below one of these, then recovers any dead call that
 * held one (`recovery` and `waiter` may be NULL). An interrupt ends the wait, with err->code EINTR. The locks
 * last until stage_free, and for as long as a child has stage_lock_descriptors. The arguments must outlive
 * the stage.
 */
struct stage *stage_lock(const struct stage_request *request, const struct user_dirs *user_dirs,
                         const struct stage_recovery *recovery, const struct path_lock_waiter *waiter,
                         struct error *err);
/* Unlocks. A transaction that was begun and not ended is left to stage_recover. */
void stage_free(struct stage **stage);

struct stage_aliases {
    struct strv from, to; /* at the same indices */
};

struct stage_setting {
    bool bind;        /* the jail can bind a directory over a path */
    const char *home; /* the call's private HOME, which must last until stage_seal has returned */
    uint64_t id;
    bool repeatable; /* the call has no effect but on its staged paths, so it may be started again */
    bool logged;     /* the jail keeps the write log */
    /* Paths that last only as long as the call, and what each stands for. NULL for none. */
    const struct stage_aliases *aliases;
    const struct strv *vacant; /* of the STAGE_SCRATCH paths, only these are staged. NULL for none */
};

/* Syncs the intent, and makes the copies. A failure is rolled back before this returns. */
bool stage_begin(struct stage *stage, const struct stage_setting *setting, struct error *err);
/*
 * After stage_begin: the descriptors that the jail's keeper must hold, so that the locks last until the jail
 * is dead even if this process is killed. The stage owns them. No child may keep any other descriptor of the
 * stage.
 */
void stage_lock_descriptors(const struct stage *stage, int fds[STAGE_MOST_LOCKS], size_t *count);
/*
 * Most scripts write nothing in their package. So a large package that is a repeatable call's only staged
 * path is not copied, and its view is read-only. Returns that package's path, or NULL.
 */
const char *stage_deferred(const struct stage *stage);
/* For a call that did try to write there, and will start again: makes the copy, and new views. */
bool stage_catch_up(struct stage *stage, struct error *err);
/* Outer paths come first. The stage owns them. */
const struct stage_view *stage_views(const struct stage *stage, size_t *count);

/* The descriptor that appends to a part of the write log, or -1. The stage owns it. */
int stage_log_descriptor(const struct stage *stage, enum write_log_part part);
/* Reads the write log as it is now. */
void stage_read_log(const struct stage *stage, struct write_log *log);
/* For a caller that writes in the stage itself: call it before each write. */
bool stage_log_write(struct stage *stage, const char *path, struct error *err);

enum stage_side {
    STAGE_BEFORE, /* as the call finds it */
    STAGE_AFTER,  /* as the call leaves it */
};

/*
 * From stage_begin until stage_commit: where the entry for a clean, absolute path is kept, which the caller
 * frees; or NULL if the path is not staged for the call. The entry need not exist.
 */
char *stage_locate(const struct stage *stage, const char *path, enum stage_side side);

/* Once every process of the call is dead, and before stage_seal. On failure, roll back. */
bool stage_clear_scratch(struct stage *stage, struct error *err);
/*
 * Once every process of the call is dead: checks what the call left, and returns the changes, by path:
 *     [{"path", "change": "added"|"changed"|"removed"|"dropped", "type": "file"|"directory"|"link",
 *       "mode": "0644", "sha256" (files), "target" (links)}]
 * A path is relative to the project, or starts with "~/" or "/". `note` (may be NULL) goes in the marker.
 * On failure, roll back.
 */
json_t *stage_seal(struct stage *stage, const json_t *note, struct error *err);
/* After stage_seal: puts another note in the marker, if there is one. */
bool stage_amend_note(struct stage *stage, json_t *note, struct error *err);
/* Writes the commit record, which decides the outcome. On failure, roll back. */
bool stage_commit(struct stage *stage, struct error *err);
/* If either of these fails, stage_recover finishes the work. */
bool stage_publish(struct stage *stage, struct error *err);
bool stage_roll_back(struct stage *stage, struct error *err);

/* The directory in which the stage has saved files that may be the user's work (stage/rescue.h), or NULL. */
const char *stage_rescued(const struct stage *stage);

/*
 * Drops what the state directory holds for throw-away projects that are gone. Their paths start with
 * `prefix`.
 */
void stage_forget(const struct user_dirs *user_dirs, const char *prefix);
