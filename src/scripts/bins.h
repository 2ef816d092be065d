/*
 * The commands that packages put in node_modules/.bin, which is first in the PATH of every npm script.
 * A `mapped` tree has no such directory: see scripts/pnp_launch.h.
 */
#pragma once

#include "managers/project.h"
#include "policy/policy.h"
#include "tree/tree.h"

/* Gives each package the `allowed_bins` that the project's policy has for it. */
void bins_allow(struct tree *tree, const struct policy *policy);

/*
 * Removes from every .bin directory of the tree each bin that would shadow a program (scripts/bin_names.h) or
 * a direct dependency's command, and links the rightful one. A bin that may be a disguise gets a line in
 * `notices`. Call it before any script runs, the project's own included.
 */
bool bins_guard(const struct tree *tree, struct strv *notices, struct error *err);
/*
 * For when a fetch leaves a tree that cannot be read, so that the bins' owners are unknown: removes the bins
 * that the root and the workspaces have gained. The next build links the rightful ones.
 */
bool bins_unlink_new(const struct project *project, const struct timespec *since, struct error *err);

/*
 * Links a package's bins that are not linked yet and whose targets exist, and makes those executable. It
 * passes over a bin that bins_guard would remove, and a target that is not a regular file of the package
 * itself. Call it again once the package's scripts are published: they may have made a target, or
 * turned it into a program that a wrapper for Node can no longer start.
 */
bool bins_link(const struct tree *tree, const struct tree_package *package, struct error *err);
/* The same for every package. If two packages offer one name, a direct dependency wins. */
bool bins_link_all(const struct tree *tree, struct error *err);
