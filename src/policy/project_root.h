/* Which directories may serve as a project's root. Each path is absolute, with its links resolved. */
#pragma once

#include "os/user_dirs.h"

/* Whether it is or holds the home, or a directory for temporary files. */
bool project_root_is_common(const char *dir, const struct user_dirs *user_dirs);
/* Why a directory with no package.json cannot be one, as a clause; or NULL. */
const char *project_root_why_unfit(const char *dir, const struct user_dirs *user_dirs);
