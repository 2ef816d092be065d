/*
 * Decides which packages are the registry's own. An entry of npm's lockfile cannot tell: its name may be a
 * tarball's claim, and its URL any mirror's. The specs that lead to the package decide, after the project's
 * overrides.
 */
#pragma once

#include "tree/tree.h"

/*
 * For npm. Decides the kind of each installed package that is still SOURCE_UNKNOWN, with the lockfile's URL
 * as its source, and names the package that bundles each SOURCE_BUNDLED one. `pinned` has the locations of
 * packages that bring a shrinkwrap, and so choose the URLs of the packages nested in them.
 */
void registry_origin_of_tree(struct tree *tree, const struct strv *pinned);
/*
 * For the other managers, whose lockfiles name each package's kind of source. Withdraws SOURCE_REGISTRY from
 * a package if a spec or its URL contradicts that.
 */
void registry_origin_check_locked(struct tree *tree);
/*
 * Makes a package SOURCE_BUNDLED, with the outermost package that bundles it as its source. The holder's kind
 * must be decided already.
 */
void registry_origin_set_bundled(struct tree_package *package, const struct tree_package *holder);
