/* What lies in a project's node_modules, for managers whose lockfile does not say where things are. */
#pragma once

#include "npm/reading.h"

/*
 * Adds each directory and link, as its package.json describes it: with SOURCE_UNKNOWN, since a package can
 * claim anything. `store` is the directory in node_modules that holds one entry for each package, or NULL.
 * Adds the locations of packages that say they bundle others to `bundlers`.
 */
bool layout_walk(struct reading *reading, const char *store, struct strv *bundlers, struct error *err);
