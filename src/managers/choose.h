/* The list of package managers, and the choice among them. */
#pragma once

#include "managers/manager.h"

/*
 * By the name given (may be NULL), else by "packageManager", else by the lockfile, else by what is installed,
 * else npm. Files that disagree are ERROR_INPUT.
 */
const struct manager *manager_choose(const struct project *project, const json_t *manifest, const char *name,
                                     struct error *err);
/* NULL if it is no manager's. Yarn 1 stands for both Yarns. */
const struct manager *manager_by_command(const char *command);
/* Whether any manager has a lockfile of that name. */
bool manager_is_lockfile(const char *name);
/* Makes it the project's manager; of the two Yarns, the one that the command starts there. */
void manager_choose_installed(struct project *project, const struct manager *manager);
