/*
 * Shows that a file is unchanged without reading it: every change renews its ctime, which no program can set.
 */
#pragma once

#include "base/strv.h"

#include <sys/stat.h>

/* {0} is empty. Free `list`. */
struct ctime_index {
    struct strv list;
    struct timespec taken; /* a file whose ctime is not before this could change again and keep that ctime */
};

void ctime_index_add(struct ctime_index *index, const char *path, const struct stat *status);
/* Call after the last ctime_index_add. `now` is a ctime that the file system has given since. */
void ctime_index_finish(struct ctime_index *index, struct timespec now);
bool ctime_index_is_unchanged(const struct ctime_index *index, const char *path, const struct stat *status);
