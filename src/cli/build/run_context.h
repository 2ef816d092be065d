/* What tells one install from another in the same directory: the commit, and the job of a CI service. */
#pragma once

#include "managers/project.h"

/* Sets "commit" and "ci" {"service", "repository", "run", "attempt", "job"}, as far as they are known. */
void run_context_describe(const struct project *project, json_t *request);
