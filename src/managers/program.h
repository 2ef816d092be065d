/* The package manager's own program, as the project would start it. It is looked up once for each project. */
#pragma once

#include "managers/project.h"

/* "10.26.1", or NULL if the program is missing or does not start. */
const char *manager_version(const struct project *project);
/* False if the version is unknown. `version` has three parts. */
bool manager_is_at_least(const struct project *project, const char *version);
