/* The settings of the project's package manager, from wherever that version of it takes them. */
#pragma once

#include "managers/project.h"

/*
 * A setting by its dashed name, "strict-dep-builds": from the command line, else the environment, the
 * project's files, the user's or the machine's. It is true, false, a string, a list or an object; NULL if it
 * is not set.
 */
const json_t *manager_setting(const struct project *project, const char *name);
