/* macOS has no cgroups. */
#include "os/cgroup.h"

#include <errno.h>

char *cgroup_find(const char *configured, const struct share *share)
{
    (void)configured, (void)share;
    return NULL;
}

bool cgroup_make(const char *path, const struct share *share, struct error *err)
{
    (void)share;
    return error_of(err, ERROR_REFUSED, ENOTSUP, "make the cgroup %s", path);
}

bool cgroup_ran_out(const char *path)
{
    (void)path;
    return false;
}
