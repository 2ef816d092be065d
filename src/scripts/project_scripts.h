/* The scripts of the project and its workspaces. They are the user's own code, and run unconfined. */
#pragma once

#include "base/hash.h"
#include "scripts/script_context.h"

/* Whether the root or a workspace has any script that an install runs. */
bool own_has_scripts(const struct tree_package *package);
/* Whether this process was started by one of this project's own install scripts. */
bool own_is_running(const struct project *project);
/* Changes when the installed packages do. */
struct hash own_tree_digest(const struct tree *tree);
/* Whether the package's scripts, as they now are, have run to their end on such a tree. */
bool own_has_run(const struct tree *tree, const struct hash *digest, const struct tree_package *package);

typedef void own_announcer(const struct tree_package *package, const char *event, const char *command);

/* Runs them as the tree has them, so as they were before any dependency's ran, and stops at a failure. */
bool own_run(const struct script_site *site, const struct hash *digest, const struct tree_package *package,
             own_announcer *announce, struct error *err);
