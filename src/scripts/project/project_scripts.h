/* The scripts of the project and its workspaces. They run one at a time, under the project's profile. */
#pragma once

#include "os/tempdir.h"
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
    bool enclosed;   /* it runs in the jail that this process is in, which has the record */
};

/* "package.json" for the root, and a workspace's location. */
const char *project_scripts_owner(const struct tree_package *package);
/* That, and the event. The caller frees. */
char *project_script_label(const struct project_script *script);
/* Whether the manager would run anything for it. */
bool project_script_has_command(const struct project_script *script);
/*
 * Fills an empty call with a dependency's scripts as its manager would run them, for plain_call_run in an
 * enclosing jail. `scratch` gets a directory that must outlive the run.
 */
bool project_scripts_plain_call(const struct script_context *context, const struct tree_package *package,
                                struct tempdir *scratch, struct call *call, struct error *err);
/* For one that has a command. It returns as call_run does. */
bool project_script_run(const struct project_script *script, const struct project_terms *terms,
                        struct project_result *result, struct error *err);
