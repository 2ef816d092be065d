/*
 * Which packages of an npm lockfile are the registry's own. An entry cannot say: its name may be a tarball's
 * claim, and its URL any mirror's. The specs that lead to it decide, after the project's overrides.
 */
#pragma once

#include "npm/tree.h"

/*
 * Settles each installed package whose kind is still SOURCE_UNKNOWN, with the lockfile's URL as its source,
 * and names the package that bundles each SOURCE_BUNDLED one. `pinned` has the locations of packages that
 * bring a shrinkwrap, and so choose the URLs of what is nested in them.
 */
void vouch_tree(struct tree *tree, const struct strv *pinned);
