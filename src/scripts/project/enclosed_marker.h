/*
 * Which dependencies were built in an enclosing jail, so that the next install there does not repeat them.
 * Any script in that jail can write these markers, so a Stockade outside a jail never reads them.
 */
#pragma once

#include "tree/tree.h"

/* Whether this very directory of the package was built. */
bool enclosed_marker_is_set(const struct tree *tree, const struct tree_package *package);
bool enclosed_marker_set(const struct tree *tree, const struct tree_package *package, bool built,
                         struct error *err);
