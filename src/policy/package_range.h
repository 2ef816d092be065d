/* NAME or NAME@RANGE, as an advisory names releases: for `block`, `deny` and `runs find`. */
#pragma once

#include "base/auto.h"
#include "base/error.h"

struct package_range {
    char *name;
    char *range; /* NULL for every version */
};

#define auto_package_range AUTO(package_range_free)

/* ERROR_INPUT for what would match nothing, such as a tag or a blank in the name. */
bool package_range_parse(struct package_range *named, const char *word, struct error *err);
/*
 * Prereleases count, unlike in a dependency's range. So does a version that is missing or not valid, which
 * nothing rules out. A NULL range covers all.
 */
bool package_range_covers(const char *range, const char *version);
void package_range_free(struct package_range *named);
