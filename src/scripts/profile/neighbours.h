/* The directories below one that are projects, as far as a short search finds them. */
#pragma once

#include "base/strv.h"

enum {
    NEIGHBOURS_MOST_LISTED = 1000 /* directories, in one search */
};

struct neighbours_search {
    const struct strv *starts; /* the nearest to these are found first. They are not among the results */
    unsigned depth;
    const char *skipped; /* a directory to leave out, or NULL */
    bool enters_projects;
};

/*
 * Adds those that have a package.json or a .git. It follows no link, and enters no node_modules, no other
 * file system, and no directory whose name starts with a dot.
 */
void neighbours_find(const struct neighbours_search *search, struct strv *found);
