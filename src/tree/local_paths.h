/* Packages and edges that come from this machine's disk. */
#pragma once

#include "tree/tree.h"

/* Whether the package's source is a local directory or tarball. */
bool local_paths_is_source(const struct tree_package *package);
/* DIR/PATH with links followed, or NULL if that fails. The caller frees. */
char *local_paths_resolve(const char *dir, const char *path);
/*
 * Whether the lockfile ties the edge to the path that `spec` names from `dir`. Nothing need be installed
 * for the edge.
 */
bool local_paths_is_locked_to(const struct tree *tree, const struct tree_edge *edge, const char *dir,
                              const char *spec);
