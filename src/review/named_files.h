/* Files that a project's settings name, as paths from its root. They need not exist. */
#pragma once

#include "base/strv.h"

/* Adds the code that a manager loads: pnpm's hooks, and Yarn's program and plugins. */
void named_files_list_code(const char *root, struct strv *paths);
/* Adds the patches that pnpm and Bun apply, and what each is for to `keys`, which may be NULL. */
void named_files_list_patches(const char *root, struct strv *paths, struct strv *keys);
/* Adds pnpm's file of approved packages. */
void named_files_list_approvals(const char *root, struct strv *paths);
/* Whether both roots have a file, with the same bytes. `a` may be NULL. */
bool named_files_equal(const char *a, const char *b, const char *path);
