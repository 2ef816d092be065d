/* What a key in one of pnpm's lists of approved packages stands for. */
#pragma once

#include "managers/approvals/list.h"

/* Makes the approvals match keys as the project's pnpm does. */
void pnpm_use_approval_keys(const struct project *project, struct approvals *approvals);
