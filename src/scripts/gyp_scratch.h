/*
 * gyp puts what it makes for another package's .gyp file at the same relative path from its build directory.
 * From a scoped, nested or linked package that path climbs out of the package, to a place that is no one's.
 */
#pragma once

#include "call/call.h"
#include "tree/tree.h"

/* Makes those places scratch directories of a call, whose staged paths are complete. */
void gyp_scratch_add(const struct tree *tree, const struct tree_package *package, struct call *call);
/*
 * Then, for a jail that cannot redirect, stages the real places instead. Another script could load what this
 * one puts there, so the call may have to run alone.
 */
void gyp_scratch_make_real(const struct tree *tree, const struct tree_package *package, struct call *call);
