/* The scripts of the project and its workspaces. They are the user's own code, and run unconfined. */
#pragma once

#include "base/hash.h"
#include "scripts/script_context.h"

/* Whether the package is the root or a workspace, and has a script that an install runs. */
bool project_scripts_exist(const struct tree_package *package);
/* Whether this process was started by one of this project's own install scripts. */
bool project_scripts_are_running(const struct project *project);
/* Changes when the installed packages do. */
struct hash project_scripts_tree_digest(const struct tree *tree);
/* Whether the package's present scripts have run to their end on a tree with this digest. */
bool project_scripts_have_run(const struct tree *tree, const struct hash *digest,
                              const struct tree_package *package);

typedef void project_scripts_announcer(const struct tree_package *package, const char *event,
                                       const char *command);

/* Runs the scripts as they were when the tree was read, before any dependency's ran. Stops at a failure. */
bool project_scripts_run(const struct script_context *context, const struct hash *digest,
                         const struct tree_package *package, project_scripts_announcer *announce,
                         struct error *err);
