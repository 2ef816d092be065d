/* Whether a package's bin may bear its name, given the programs that the user's PATH has. */
#pragma once

#include "tree/tree.h"

/* Whether the bin would shadow a tool that every script may call (sh, node, git, ...) without permission. */
bool bin_names_tool(const struct tree_package *package, const char *name);
/*
 * The same for those tools and for every program in PATH. A direct dependency may replace a Node tool, or a
 * program of its own name; the project may allow any. `package` is NULL for a bin of no package.
 */
bool bin_names_program(const struct tree *tree, const struct tree_package *package, const char *name);
/*
 * In a script's own PATH: whether that program stays, in place of the package's bin of its name. A Node tool
 * does not, nor one that has the name of a package which the script's has `declared`.
 */
bool bin_yields_to(const struct tree_package *package, bool declared, const char *program);
