/* Files that a project's settings name, as paths from its root. They need not exist. */
#pragma once

#include "base/strv.h"

/* Adds the code that a manager loads: pnpm's hooks, and Yarn's program and plugins. */
void named_files_list_code(const char *root, struct strv *paths);
/* Adds pnpm's file of approved packages. */
void named_files_list_approvals(const char *root, struct strv *paths);
