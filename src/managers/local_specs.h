/*
 * Dependencies on the local disk. The root, a workspace and a directory that they chose may name any path.
 * Any other package may name only what lies inside itself: else the manager links or copies the user's files
 * for it.
 */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/*
 * Fails with ERROR_REFUSED if a package names a path outside itself, or uses a path as a dependency's name,
 * and then removes what the manager linked or copied for that package. Call it before any script runs, on a
 * tree that is on disk.
 */
bool local_specs_enforce(const struct tree *tree, struct error *err);
/* For when a fetch leaves a tree that cannot be read: removes all that pnpm has copied from the disk. */
bool local_specs_remove_copies(const struct project *project, struct error *err);
