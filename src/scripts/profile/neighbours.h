/* The directories that are projects, or hold a project's secrets, as far as a short search finds them. */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "os/user_dirs.h"

enum {
    NEIGHBOURS_MOST_LISTED = 1500, /* directories, in one search */
    NEIGHBOURS_MOST_KNOWN = 4000,
};

/*
 * Searches `start` and so many levels below it, but not in `skipped`, which may be NULL. It follows no link,
 * and enters no node_modules, no other file system, and no directory whose name starts with a dot.
 */
void neighbours_find(const char *start, unsigned depth, const char *skipped, struct strv *found);
/*
 * A script can hide a directory from the next search, behind many others. So this adds to `found` those that
 * earlier searches found and that still count, sorts it, and stores it for later ones.
 */
bool neighbours_remember(const struct user_dirs *user_dirs, struct strv *found, struct error *err);

/* Whether it has a package.json or a .git. */
bool neighbours_is_project(const char *dir);
