/* Takes a directory out of node_modules, with no transaction. */
#pragma once

#include "base/error.h"
#include "os/user_dirs.h"

struct discard {
    const char *project;
    const char *path;
    /* If not NULL, the path at which the user knows it: its files are saved first, as stage/rescue.h does. */
    const char *saved_as;
    const char *twin; /* or NULL: see struct rescue */
};

/*
 * It goes in one step, if it can be renamed, and the next run removes what a crash leaves. rescue_take_untold
 * gives the directory of the saved files.
 */
bool discard_directory(const struct discard *discard, const struct user_dirs *user_dirs, struct error *err);
