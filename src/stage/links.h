/*
 * Symbolic links that a script leaves. The jail never follows one out of a grant, but a package manager, a
 * bundler or a web server later does, unconfined.
 */
#pragma once

#include "stage/stage.h"

enum link_position {
    LINK_ELSEWHERE,
    LINK_FOR_DIRECTORY, /* for a node_modules, a scope or a .bin, at any depth: no manager does that */
    LINK_FOR_PACKAGE,   /* in a node_modules that a manager fills */
    LINK_FOR_BIN,       /* in the .bin of such a node_modules */
};

/* For a clean path from the project's root. */
enum link_position link_position_of(const char *location);

enum link_end {
    LINK_END_INSIDE,    /* in one of the call's areas, or in an installed package */
    LINK_END_TOOL,      /* at a program among the request's tools */
    LINK_END_TOOLCHAIN, /* at anything else there */
    LINK_END_PROJECT,   /* elsewhere in the project */
    LINK_END_OUTSIDE,   /* anywhere else */
    LINK_END_UNSURE,    /* a later script, a manager or another process could change where the link leads */
};

struct area;

/*
 * Follows the link at a real path in an area, through the files as they will stand once they are published.
 * If it gets to a tool by a way that will not last, `direct` is set to the tool's path, which the caller
 * frees.
 */
enum link_end link_follow(const struct stage *stage, const struct area *area, const char *path,
                          const char *target, char **direct);
