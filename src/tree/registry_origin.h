/*
 * Which packages are the registry's own. An entry of npm's lockfile cannot say: its name may be a tarball's
 * claim, and its URL any mirror's. The specs that lead to it decide, after the project's overrides.
 */
#pragma once

#include "tree/tree.h"

/*
 * Settles each installed package whose kind is still SOURCE_UNKNOWN, with the lockfile's URL as its source,
 * and names the package that bundles each SOURCE_BUNDLED one. `pinned` has the locations of packages that
 * bring a shrinkwrap, and so choose the URLs of what is nested in them.
 */
void registry_origin_of_tree(struct tree *tree, const struct strv *pinned);
/* The other managers' lockfiles name each kind of source. This takes back what a spec or a URL contradicts.
 */
void registry_origin_check_locked(struct tree *tree);
/* Makes a package SOURCE_BUNDLED, from the outermost package that bundles it. The holder is settled. */
void registry_origin_set_bundled(struct tree_package *package, const struct tree_package *holder);
