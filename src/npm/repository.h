/* What a script that may touch the repository needs to see of it, for git to work there. */
#pragma once

#include "govern/call.h"
#include "npm/project.h"

/*
 * Lets git find the repository. Its config can hold a token, so unless `real_config` it reads as empty, and
 * only core.hooksPath is passed on.
 */
void repository_show(const struct project *project, bool real_config, struct call *call);
