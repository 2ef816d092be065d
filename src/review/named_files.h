/* Where a project's settings are, and the files that they name. None of these need exist. */
#pragma once

#include "base/strv.h"

/* Adds the root and each directory above it, where Yarn looks too. All are paths from the repository's top.
 */
void named_files_list_dirs(const char *root, struct strv *dirs);
/* Adds pnpm's file of approved packages, as a path from the root. */
void named_files_list_approvals(const char *root, struct strv *paths);
/* Whether both roots have a file, the same but for its line ends. */
bool named_files_equal(const char *a, const char *b, const char *path);
