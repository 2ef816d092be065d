/* What a path leads to on the disk. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <fcntl.h>
#include <sys/stat.h>

/*
 * The absolute path with every symbolic link followed, spelled as the kernel has it: on macOS, in the case
 * that is on the disk. Its end need not exist. The caller frees.
 */
char *path_resolve(const char *path, struct error *err);
/*
 * Adds an absolute path as it is spelled before each link that is followed, and then the real one. Whoever
 * can replace a link among those chooses where it leads. Adds nothing for a path with no link.
 */
void path_list_spellings(const char *path, struct strv *spellings);
/* Whether something has this name, a dangling link included. */
bool path_exists(const char *path);
bool path_is_directory(const char *path);
/* The highest of an absolute path's parents that is missing, or else the path itself. The caller frees. */
char *path_highest_absent(const char *path);

/* Opens a path, close-on-exec, and fails with ELOOP if any component is a symbolic link. Sets errno. */
int path_open_nofollow(const char *path, int flags, mode_t mode);
/* The same for a relative path with no "..", which so cannot leave `dir`. "" is the directory itself. */
int path_open_beneath(int dir, const char *path, int flags, mode_t mode);
/*
 * As lstat(), but fails with ELOOP if an earlier component is a link. `born`, unless it is NULL, gets the
 * time of creation, or zero if the file system does not record it. Sets errno.
 */
bool path_stat_nofollow(const char *path, struct stat *status, struct timespec *born);
/* True only if path_resolve would do no more than path_clean. It is much quicker, and may always say false.
 */
bool path_is_resolved(const char *path);
/* The nearest directory at or above `dir` that holds the name, or NULL. The caller frees. */
char *path_find_upward(const char *dir, const char *name);
