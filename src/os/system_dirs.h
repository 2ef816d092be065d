/* The system's program and library directories, and the few files that programs need to start. */
#pragma once

#include <stdbool.h>

/* Every jail may read these. The table ends with NULL. */
extern const char *const system_dirs[];

/* Whether a path, with its links resolved, is at or below one of them. */
bool system_dirs_cover(const char *path);
/* Whether it is covered, but is not itself in the table, as the /usr/sbin that is some accounts' home is. */
bool system_dirs_enclose(const char *path);
