/* The scripts of the project and its workspaces. They run one at a time, under the project's profile. */
#pragma once

#include "scripts/project/project_call.h"
#include "scripts/script_context.h"

/* Whether this process was started by one of this project's own install scripts. */
bool project_scripts_are_running(const struct project *project);

/* One script, as it was when the tree was read, before any dependency's ran. */
struct project_script {
    const struct script_context *context;
    const struct lifecycle_step *step;
    bool bins;       /* the tree's bins have been checked, and so may be in its PATH */
    bool unconfined; /* it runs with no jail and no limit, and the record has a note in place of a call */
};

/* "package.json" for the root, and a workspace's location. */
const char *project_scripts_owner(const struct tree_package *package);
/* That, and the event. The caller frees. */
char *project_script_label(const struct project_script *script);
/* Whether the manager would run anything for it. */
bool project_script_has_command(const struct project_script *script);
/* For one that has a command. It returns as call_run does. */
bool project_script_run(const struct project_script *script, const struct project_terms *terms,
                        struct project_result *result, struct error *err);
