/* pnpm 9 to 12. */
#pragma once

#include "managers/manager.h"

extern const struct manager pnpm_manager;

#define PNPM_SETTINGS_FILE "pnpm-workspace.yaml"
#define PNPM_MODULES_FILE "node_modules/.modules.yaml"

/* Members of struct manager, which other files of this folder define. */
bool pnpm_check(const struct project *project, bool frozen, struct error *err);
bool pnpm_read(struct reading *reading, struct error *err);
bool pnpm_edit_record(const struct project *project, bool fetching, struct error *err);
bool pnpm_read_approvals(const struct project *project, struct approvals *approvals, struct error *err);
