/* A project as it is with nothing installed. */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/* A tree of the root and the workspaces alone, in which no edge has a target. It reads no lockfile. */
bool own_tree_read(const struct project *project, struct tree *tree, struct error *err);
