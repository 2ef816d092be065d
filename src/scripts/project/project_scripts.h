/* The scripts of the project and its workspaces. They are the user's own code, and run unconfined. */
#pragma once

#include "scripts/script_context.h"

/* Whether this process was started by one of this project's own install scripts. */
bool project_scripts_are_running(const struct project *project);

typedef void project_scripts_announcer(const struct tree_package *package, const char *event,
                                       const char *command);

/*
 * Runs the script as it was when the tree was read, before any dependency's ran. `bins` is whether the tree's
 * bins have been checked, and so may be in its PATH.
 */
bool project_scripts_run(const struct script_context *context, const struct lifecycle_step *step, bool bins,
                         project_scripts_announcer *announce, struct error *err);
