/* Reads a project's tree, with the reader of its package manager. */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

#include <time.h>

enum tree_mode {
    TREE_ON_DISK, /* what is installed; ERROR_INPUT if nothing is, and something should be */
    TREE_LOCKED,  /* what the lockfile names, with no look at node_modules */
    TREE_EITHER,  /* what is installed, or if nothing is, what the lockfile names */
};

struct tree_options {
    enum tree_mode mode;
    struct timespec fetch_began; /* from fetch_run; zero if there was none */
    /* NULL, or the locations of the packages that are to be read from their copies: see managers/pristine.h
     */
    const struct strv *pristine;
};

/*
 * A lockfile or package.json that is broken, or that leads out of the project, is ERROR_INPUT. err->code is
 * ENOENT if there is no tree to read. On disk, no symbolic link lies on the way to an installed package.
 */
bool tree_read(const struct project *project, const struct tree_options *options, struct tree *tree,
               struct error *err);
