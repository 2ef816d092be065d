/* What an install holds, in the forms that its run records. */
#pragma once

#include "journal/inventory.h"
#include "managers/block/find.h"
#include "scripts/phase.h"

/*
 * Makes the inventory of the tree's dependencies, and of the installed copies in `blocked` that the tree does
 * not show. Either may be NULL. It is the same whichever of them are built.
 */
void held_list(const struct tree *tree, const struct block_findings *blocked, struct inventory *inventory);
/*
 * What the plan has for the dependencies with scripts: a new array of {"status", "reason", "packages"}. The
 * largest group has no "packages", and stands for all that the others leave.
 */
json_t *held_plan(const struct phase *phase);
