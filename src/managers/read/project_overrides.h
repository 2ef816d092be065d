/* Reads a project's overrides from the settings that its package manager reads, and from no others. */
#pragma once

#include "managers/project.h"
#include "tree/overrides.h"

bool project_overrides_read(const struct project *project, struct overrides *overrides, struct error *err);
