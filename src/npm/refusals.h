/* The packages whose scripts a project has refused in another tool's settings. */
#pragma once

#include "npm/tree.h"

/* Sets `refused`. What those settings approve gains nothing: it runs in the jail like the rest. */
bool refusals_mark(const struct project *project, struct tree *tree, struct error *err);
