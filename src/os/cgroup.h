/* A cgroup (version 2) for one call, where the host delegates them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Memory and processors. Zero means no limit. */
struct share {
    uint64_t memory_bytes, cpus;
};

/*
 * A directory in which this user may make cgroups that limit the share, or NULL. With `configured` (the
 * setting, or NULL), only that one. The caller frees.
 */
char *cgroup_find(const char *configured, const struct share *share);
/* Makes the directory, if need be, and sets its limits. */
bool cgroup_make(const char *path, const struct share *share, struct error *err);
/* Whether the kernel has killed a process in it for want of memory. */
bool cgroup_ran_out(const char *path);
