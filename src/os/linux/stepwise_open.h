/* Opening a path without following links, where there is no openat2: a jail's filter cannot see into it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/*
 * As openat2 with RESOLVE_NO_SYMLINKS, a component at a time. With `beneath`, an absolute path or any ".." is
 * EXDEV. Sets errno.
 */
int stepwise_open(int dir, const char *path, int flags, mode_t mode, bool beneath);
