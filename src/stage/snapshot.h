/* A tree's entries as `stat` shows them. It tells what a person or an honest program has edited since. */
#pragma once

#include "base/error.h"
#include "base/strset.h"

/* {0} is empty. */
struct snapshot {
    struct strset paths; /* relative, parents first */
    struct strv stamps;  /* at the same indices: type, mode, and a file's size and time or a link's target */
};

#define auto_snapshot AUTO(snapshot_free)

/* `excluded` may be NULL. A copy of a tree has the same snapshot. */
bool snapshot_take(struct snapshot *snapshot, const char *root, const struct strv *excluded,
                   struct error *err);
void snapshot_free(struct snapshot *snapshot);

/* Adds the paths at which the two differ, in sorted order. */
void snapshot_compare(const struct snapshot *before, const struct snapshot *after, struct strv *paths);
/* Whether the entry at a relative path of another tree is as the snapshot has it, or absent from both. */
bool snapshot_matches(const struct snapshot *snapshot, const char *root, const char *path);
