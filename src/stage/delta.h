/*
 * The difference between two trees, as a list of relative paths ("" is the root), and applying it to a tree.
 */
#pragma once

#include "os/dir_copy.h"

/* The STAGE_MOST_ limits, for a walk over a staged tree. */
extern const struct walk_limits stage_limits;
/* The same for a walk that may follow an interrupt, and so is not stopped by one. */
extern const struct walk_limits stage_rollback_limits;

enum delta_purpose {
    /* What a script changed. Times do not count, and stage_limits apply. */
    DELTA_SEAL,
    /* What a rollback must restore. Added directories are not entered, so no limit is needed. */
    DELTA_RESTORE,
};

struct delta_sides {
    const char *base, *work; /* either may be absent */
    enum delta_purpose purpose;
    const struct strv *excluded;
    const struct ctime_index *ctime_index; /* of the files in `work`, or NULL */
};

/* Adds every path at which the trees differ, parents first. `shown` names the tree in messages. */
bool delta_find(const struct delta_sides *sides, const char *shown, struct strv *paths, struct error *err);

/* Whether both are files with the same bytes, or links with the same target. */
bool delta_is_same_content(const char *path, const char *other);

/* Makes `to` like `from` at these paths, parents first. `from` stays, so this can be repeated. */
bool delta_apply(const char *from, const char *to, const struct strv *paths,
                 const struct replace_options *replace, struct error *err);

/*
 * Its two steps for one entry. `from` has that mode, and is not read for a directory, or with a mode of 0,
 * which removes `to`. A directory gets its mode after its entries, since the mode may forbid writes.
 */
bool delta_put(const char *from, mode_t mode, const char *to, const struct replace_options *replace,
               struct error *err);
bool delta_put_mode(mode_t mode, const char *to, struct error *err);

/* A list as a file: each path, then a NUL. A missing file is an empty list. */
bool delta_save(const char *file, const struct strv *paths, bool synced, struct error *err);
bool delta_load(const char *file, struct strv *paths, struct error *err);
