/* Files among the packages that are not packages: managers' records, stale entries, other tools' files. */
#pragma once

#include "tree/tree.h"

/* Adds their locations. Directly in a node_modules, names that start with a dot are skipped. */
void clutter_find(const struct tree *tree, struct strv *locations);
