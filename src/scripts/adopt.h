/* Whether the package manager has already run a package's scripts, outside Stockade. */
#pragma once

#include "scripts/script_context.h"

enum adopt_evidence {
    ADOPT_NONE,
    ADOPT_LIKELY,  /* there is no tarball to compare, but the package shows signs of a script */
    ADOPT_CERTAIN, /* the package differs from its tarball, and did so before npm finished */
};

/* Reads the package, and its tarball in npm's cache. It changes nothing. */
enum adopt_evidence adopt_examine(const struct script_context *context, const struct tree_package *package);
/* Removes from `files`, an object of "/PATH" to size, each that tar's verbose listing has at that size. */
void adopt_cross_off(json_t *files, const struct tree_package *package, const char *listing);
