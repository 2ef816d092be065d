/* The position of a recursive walk over a tree, with the paths that it leaves out and its limits. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

struct walk_limits {
    size_t entries, depth, path_bytes;
    const char *verb; /* what the walk is for, in the message of an interrupt; with NULL, none stops it */
};

struct walk {
    const char *root;                 /* for messages */
    const struct strv *excluded;      /* relative paths that are no part of the tree, or NULL */
    const struct walk_limits *limits; /* NULL for none; an interrupt does not stop the walk then either */
    struct buffer path;               /* of the current entry; empty for the root */
    size_t entries, depth;
};

#define auto_walk AUTO(walk_free)

void walk_free(struct walk *walk);
/* Steps down to an entry. Fails past a limit, and with EINTR at an interrupt. */
bool walk_enter(struct walk *walk, const char *name, struct error *err);
void walk_leave(struct walk *walk);
/* Whether a path is at or below one of `excluded`, which may be NULL. */
bool walk_is_excluded(const struct strv *excluded, const char *path);
/* Fails with errno and the current entry's path. */
bool walk_fail(const struct walk *walk, const char *verb, struct error *err);
