/* A corpus command's temporary directory. */
#pragma once

#include "os/tempdir.h"
#include "os/user_dirs.h"

static inline bool scratch_make(struct tempdir *dir, const struct places *places, struct error *err)
{
    return tempdir_make(dir, places->temporary, "stockade-corpus.", err);
}
