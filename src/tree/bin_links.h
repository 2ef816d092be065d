/* The links in a tree's .bin directories, and the packages that they belong to. */
#pragma once

#include "tree/tree.h"

/* Adds the locations at which a package appears in a node_modules: its own, and those of its links. */
void bin_links_places(const struct tree_package *package, struct strv *places);
/* The location of the .bin directory beside such a place. The caller frees. */
char *bin_links_dir(const char *place);
/* The package that the link `name` leads into, or NULL. `dir` is the open .bin directory at `bin_dir`. */
const struct tree_package *bin_links_owner(const struct tree *tree, int dir, const char *bin_dir,
                                           const char *name);
/* Removes the links that lead into a package, for when the package itself goes. */
bool bin_links_remove(const struct tree *tree, const struct tree_package *package, struct error *err);
