/* A corpus command's temporary directory. */
#pragma once

#include "os/tempdir.h"
#include "os/user_dirs.h"

static inline bool scratch_make(struct tempdir *dir, const struct user_dirs *user_dirs, struct error *err)
{
    return tempdir_make(dir, user_dirs->temporary, USER_DIRS_WORK_PREFIX "corpus.", err);
}
