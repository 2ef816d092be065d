/* Where the paths of a grant lead for ".". */
#pragma once

#include "scripts/script_context.h"

void project_anchors_find(struct script_anchors *found, const struct project *project,
                          const struct user_dirs *user_dirs);
