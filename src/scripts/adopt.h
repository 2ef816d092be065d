/* Whether the package manager has already run a package's scripts, outside Stockade. */
#pragma once

#include "base/strset.h"
#include "scripts/script_context.h"

enum adopt_evidence {
    ADOPT_NONE,
    ADOPT_LIKELY,  /* there is no tarball to compare, but the package shows signs of a script */
    ADOPT_CERTAIN, /* the package differs from its tarball, and did so before npm finished */
};

/* Reads the package, and its tarball in npm's cache. It changes nothing. */
enum adopt_evidence adopt_examine(const struct script_context *context, const struct tree_package *package);

/* A package's files that are not known to be as its tarball has them. {0} is empty. */
struct adopt_files {
    struct strset paths; /* "/PATH" */
    off_t *sizes; /* at the same indices; ADOPT_CROSSED_OFF once the tarball has accounted for the file */
    size_t count;
};

#define ADOPT_CROSSED_OFF ((off_t)-1)

void adopt_files_add(struct adopt_files *files, const char *path, off_t size);
void adopt_files_free(struct adopt_files *files);
/* Crosses off each file that tar's verbose listing has at the same size. Returns how many files remain. */
size_t adopt_cross_off(struct adopt_files *files, const struct tree_package *package, const char *listing);
