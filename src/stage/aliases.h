/* A script may record a path that lasts only as long as its call, such as its private HOME. */
#pragma once

#include "stage/stage.h"

#include <sys/stat.h>

/* In a text file of up to 4 MiB, puts what each such path stands for in its place. */
bool aliases_resolve_in(const struct stage_aliases *aliases, const char *file, const struct stat *status,
                        struct error *err);
