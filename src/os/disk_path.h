/* What a path leads to on the disk. */
#pragma once

#include "base/error.h"

#include <fcntl.h>
#include <sys/types.h>

/* The absolute path with every symbolic link followed. Its end need not exist. The caller frees. */
char *path_resolve(const char *path, struct error *err);
/* Whether something has this name, a dangling link included. */
bool path_exists(const char *path);
bool path_is_directory(const char *path);

/* Opens a relative path ("" is the directory) with no symbolic link on the way and no way out. Sets errno. */
int path_open_beneath(int dir, const char *path, int flags, mode_t mode);
