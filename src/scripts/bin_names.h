/* Whether a package's bin may bear its name, given the programs that the user's PATH has. */
#pragma once

#include "tree/tree.h"

/* Whether it would stand in for one of the tools that every script may call (sh, node, git, ...), unasked. */
bool bin_names_tool(const struct tree_package *package, const char *name);
/*
 * The same for those and for every program in PATH. A direct dependency may replace a Node tool, and a
 * program that has its own name; the project may allow any. `package` is NULL for a bin that is nobody's.
 */
bool bin_names_program(const struct tree *tree, const struct tree_package *package, const char *name);
