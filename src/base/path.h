/* Paths as strings, and opening one safely. Whatever returns `char *` returns memory that the caller frees.
 */
#pragma once

#include "base/error.h"

#include <fcntl.h>
#include <sys/types.h>

/* DIR/NAME; NAME alone if it is absolute, and DIR alone if NAME is empty. */
char *path_join(const char *dir, const char *name) __attribute__((returns_nonnull));
/* "/a/b" gives "/a", "/a" gives "/", and "a" gives ".". */
char *path_parent(const char *path) __attribute__((returns_nonnull));
/* The last component. The path has no trailing slash. */
const char *path_name(const char *path) __attribute__((returns_nonnull));
/* Drops ".", "..", and repeated and trailing slashes, in place, without looking at the disk. */
void path_clean(char *path);
/* The rest of a clean `path` below a clean `dir`: "" for the directory itself, NULL if it is elsewhere. */
const char *path_below(const char *path, const char *dir);
/* Whether it is relative, not empty, and has no ".." component. */
bool path_stays_inside(const char *path);

/* The absolute path with every symbolic link followed. Its end need not exist. */
char *path_resolve(const char *path, struct error *err);
/* Whether something has this name, a dangling link included. */
bool path_exists(const char *path);
bool path_is_directory(const char *path);

/* Opens a relative path ("" is the directory) with no symbolic link on the way and no way out. Sets errno. */
int path_open_beneath(int dir, const char *path, int flags, mode_t mode);
