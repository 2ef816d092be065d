/* What a package's scripts would start from: whether Stockade knows that they have not run, or can take them
 * back. */
#pragma once

#include "scripts/built_marker.h"

/* What this run's fetch did. {0} is for a run with none. */
struct fetch_facts {
    struct timespec began;
    struct strv built_before; /* the locations of the packages that were built when it began */
    struct strv pristine;     /* of those that have a copy: see managers/pristine.h */
};

enum start_state {
    START_UNKNOWN,  /* something else unpacked or changed it, so its scripts may have run */
    START_UNPACKED, /* as the manager unpacked it for Stockade */
    START_EDITED,   /* it was, its scripts failed under this very grant, and it has been mended or built since
                     */
    START_MENDED,   /* the same, and its commands are among what has changed */
    START_BUILT,    /* Stockade built it; or it is a linked directory, which is never unpacked */
};

/* Empties a marker that is of another tarball with the same name and version. */
void start_state_check_tarball(const struct tree_package *package, struct built_marker *marker);
enum start_state start_state_find(const struct tree *tree, const struct tree_package *package,
                                  const struct built_marker *marker, const struct fetch_facts *fetch,
                                  const struct built_attempt *next);
/* Whether the fetch made the package's directory. */
bool start_state_is_fresh(const struct tree *tree, const struct tree_package *package,
                          const struct fetch_facts *fetch);
