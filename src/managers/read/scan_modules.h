/* Scans a project's node_modules, for managers whose lockfile does not say where the packages are. */
#pragma once

#include "managers/read/reading.h"

/*
 * Adds each directory and link, as its package.json (if any) describes it: with SOURCE_UNKNOWN, since a
 * package can claim anything. Adds the locations of packages that say they bundle others to `bundlers`.
 */
bool scan_modules(struct reading *reading, struct strv *bundlers, struct error *err);
