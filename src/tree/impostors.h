/*
 * Node loads whatever lies under a name, and any package can make the manager put a different package there:
 * by an alias, a URL or a bundle. Such an impostor must not run with the grant of a package that only asked
 * for the name.
 */
#pragma once

#include "tree/tree.h"

/* Whether the edge leads to another package than it asks for, and the project has not chosen that. */
bool impostors_at(const struct tree *tree, const struct tree_package *from, const struct tree_edge *edge);
/*
 * Sets identity.doubted_dependency for each package with scripts that would load a doubted package or an
 * impostor.
 */
void impostors_mark(struct tree *tree);
/* Doubts the packages whose locations differ only in case, where that makes them one directory. */
void impostors_doubt_twins(struct tree *tree);
