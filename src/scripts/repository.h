/* What a script sees of the project's git repository. */
#pragma once

#include "call/call.h"
#include "managers/project.h"

/*
 * For a script with no grant: only git sees a repository, with a made-up HEAD and an empty config. A hook
 * installer then gets as far as the write that it really needs, and the user is told of that denial.
 */
void repository_imitate(const struct project *project, struct call *call);
/*
 * Lets git find the repository. Its config can hold a token, so unless `real_config` it reads as empty, and
 * only core.hooksPath is passed on.
 */
bool repository_show(const struct project *project, bool real_config, struct call *call, struct error *err);
