/* What a script that may touch the repository needs to see of it, for git to work there. */
#pragma once

#include "call/call.h"
#include "managers/project.h"

/*
 * With no grant, git alone sees a repository with a made-up HEAD and an empty config. A hook installer then
 * gets as far as the write that it really needs, and that is the denial which the user is told of.
 */
void repository_imitate(const struct project *project, struct call *call);
/*
 * Lets git find the repository. Its config can hold a token, so unless `real_config` it reads as empty, and
 * only core.hooksPath is passed on.
 */
void repository_show(const struct project *project, bool real_config, struct call *call);
