/* The list of LavaMoat's allow-scripts, which runs the scripts in place of any manager. */
#pragma once

#include "managers/approvals/list.h"

/* `tree` tells which release of the tool the project has. It may be NULL. */
bool lavamoat_read_approvals(const struct project *project, const struct tree *tree,
                             struct approvals *approvals, struct error *err);
