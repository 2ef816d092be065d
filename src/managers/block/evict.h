/* Takes the files of blocked releases out of a tree. No link is followed. Hold the project's lock. */
#pragma once

#include "managers/block/find.h"

struct block_eviction {
    const struct project *project;
    const struct user_dirs *user_dirs;
    /* What a project had before this time is saved, as stage/rescue.h does. It may be zero. */
    struct timespec fetch_began;
    bool whole;                   /* the root is the manager's, for this one install, and goes too */
    const struct strv *link_dirs; /* more directories with links or commands that lead into the tree */
};

/* Removes `files`, the links and commands that lead there, and a map that would load a shared archive. */
bool block_evict(const struct block_eviction *eviction, const struct block_findings *findings,
                 struct error *err);
