/* What every walk over a staged tree shares: where it is, what it leaves out, and the limits. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

struct walk {
    const char *root;            /* for messages */
    const struct strv *excluded; /* relative paths that are no part of the tree, or NULL */
    struct buffer path;          /* of the entry at hand; empty for the root */
    size_t entries, depth;
    bool unbounded; /* the tree is one that has passed the limits, and no interrupt may stop the walk */
};

#define auto_walk AUTO(walk_free)

void walk_free(struct walk *walk);
/* Steps down to an entry. It fails past a limit, and at an interrupt. */
bool walk_enter(struct walk *walk, const char *name, struct error *err);
void walk_leave(struct walk *walk);
/* Whether a relative path is at or below one of the holes, which may be NULL. */
bool walk_is_excluded(const struct strv *excluded, const char *path);
/* Fails with errno, and the entry at hand. */
bool walk_fail(const struct walk *walk, const char *verb, struct error *err);
