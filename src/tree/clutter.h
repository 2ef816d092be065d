/* What lies among the packages and is none: managers' records, leftovers, and whatever a tool has put there.
 */
#pragma once

#include "tree/tree.h"

/* Adds the location of each. In a node_modules itself, names that start with a dot are not looked at. */
void clutter_find(const struct tree *tree, struct strv *locations);
