/* The commands that packages put in node_modules/.bin, which is first in the PATH of every npm script. */
#pragma once

#include "npm/tree.h"

/*
 * Whether this bin of a package would stand in for a tool (sh, node, git, ...) with no leave to do so. Such a
 * bin belongs in no PATH.
 */
bool bins_shadows(const struct tree_package *package, const char *name);

/*
 * Removes each such bin from every .bin directory of the tree, with a line in `notices` for each. Call it
 * before any script runs, the project's own included.
 */
bool bins_guard(const struct tree *tree, struct strv *notices, struct error *err);

/*
 * Links a package's bins that are not linked yet and whose targets exist, and makes those executable. It
 * passes over a bin that shadows a tool, and a target that is not a regular file of the package itself. Call
 * it again once the package's scripts are published: they may have made a target.
 */
bool bins_link(const struct tree *tree, const struct tree_package *package, struct error *err);
/* The same for every package. Where two offer one name, a direct dependency has it. */
bool bins_link_all(const struct tree *tree, struct error *err);
/* Removes the links that lead into a package, for when the package itself goes. */
bool bins_unlink(const struct tree *tree, const struct tree_package *package, struct error *err);
