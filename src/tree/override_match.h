/* Tells an edge that the project redirected from one that a package did. */
#pragma once

#include "tree/tree.h"

/* Whether one of the project's overrides explains where the edge leads. */
bool override_match_edge(const struct tree *tree, const struct tree_package *from,
                         const struct tree_edge *edge);
