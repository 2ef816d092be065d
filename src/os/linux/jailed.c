#include "os/jailed.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* See jail/linux/tag.h. Any process can take a tag, but only a filter refuses to set it to what it is. */
static bool has_fixed_tag(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_LOCKS, &limit) == 0 && limit.rlim_max > UINT32_MAX &&
           limit.rlim_max < INT64_MAX && setrlimit(RLIMIT_LOCKS, &limit) < 0 && errno == EPERM;
}

/* With no program to load, the kernel itself answers EFAULT. EINVAL is the jail's filter. */
static bool listener_is_forbidden(void)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, NULL) < 0 &&
           errno == EINVAL;
}

bool jailed_here(void)
{
    return has_fixed_tag() && prctl(PR_GET_SECCOMP, 0, 0, 0, 0) == SECCOMP_MODE_FILTER &&
           listener_is_forbidden();
}
