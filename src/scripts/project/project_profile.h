/*
 * The project's profile: the jail of its own scripts, and of `stockade exec`. It has all that the user has,
 * less credentials and ways to persist. See docs/project.md.
 */
#pragma once

#include "call/call.h"
#include "jail/host.h"
#include "managers/project.h"
#include "os/user_dirs.h"
#include "policy/permit.h"
#include "scripts/profile/temporary.h"

/* Set the first four, which must outlive it, and leave the rest {0}. It serves one call. */
struct project_profile {
    const struct project *project; /* with no package.json, only its root and its git directories are set */
    const struct user_dirs *user_dirs;
    const struct permit *permit; /* what `allow .` has added */
    const struct jail_host *host;
    struct strv withheld; /* from project_profile_apply: the names of the variables that it took out */
    struct strv filtered; /* and the files of settings that it shows less a credential */
    struct profile_temporary temporary;
};

#define auto_project_profile AUTO(project_profile_free)

/*
 * `call` has its directory, its streams and the environment that it would have with no jail. This takes the
 * credentials out of that, and fills in the plan, less its limits. The profile must outlive the call's run.
 */
bool project_profile_apply(struct project_profile *profile, struct call *call, struct error *err);
void project_profile_free(struct project_profile *profile);
