#include "os/descriptors.h"

#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* Where the hard limit is infinite, as on macOS, the kernel has another. It permits at least this. */
enum {
    SURELY_PERMITTED = 10240
};

uint64_t descriptors_limit(void)
{
    return (uint64_t)getdtablesize();
}

void descriptors_set_limit(uint64_t most)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    const rlim_t permitted =
        limit.rlim_max == RLIM_INFINITY ? MAX(limit.rlim_cur, SURELY_PERMITTED) : limit.rlim_max;
    limit.rlim_cur = MIN(most, permitted);
    setrlimit(RLIMIT_NOFILE, &limit);
}
