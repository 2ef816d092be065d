/* Read from a lockfile alone, only npm's tree has the edges between its dependencies. */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/* Adds them under the other managers, to tell what brings a release in. Releases go by name and version. */
void block_edges_connect(const struct project *project, struct tree *locked);
