/*
 * Copies of installed packages as their manager unpacks them, patches included. The packages are set aside,
 * the manager fills their places, and then all is put back. Only the manager knows how to get each from its
 * lockfile. The caller holds the project's lock.
 */
#pragma once

#include "base/str.h"
#include "managers/fetch.h"
#include "os/user_dirs.h"
#include "stage/metadata.h"
#include "tree/tree.h"

/* It holds `list`, the locations that are set aside; `N.aside` for each of those; `copies`; and `cache`. */
#define PRISTINE_DIR METADATA_DIR "/pristine"

/*
 * Repeats the fetch, for the packages at `wanted`. Adds to `copied` those that the manager did unpack. The
 * copies last until pristine_clear. `wanted` is sorted. It calls interrupt_defer.
 */
bool pristine_fetch(struct project *project, const struct tree *tree, const struct strv *wanted,
                    struct fetch_request request, const struct user_dirs *user_dirs, struct strv *copied,
                    struct error *err);
/* Where the copy of what is at a location would be. The caller frees. */
static inline char *pristine_path(const char *root, const char *location)
{
    return str_format("%s/" PRISTINE_DIR "/copies/%s", root, location);
}

/* The location that a package's copy starts at: its store entry, or its own. The caller frees. */
char *pristine_top(const struct tree_package *package);
/* Removes the copies, and puts back what a crash has left aside. */
bool pristine_clear(const char *root, const struct user_dirs *user_dirs, struct error *err);
