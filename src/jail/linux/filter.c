#include "jail/linux/filter.h"

#include "base/auto.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#include "filters.inc"

int filter_install(unsigned options)
{
    /* Once the supervisor has a call, no signal restarts it: what the broker did is never done twice. */
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filters[options]);
}

bool filter_listener_is_taken(void)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                   &(struct sock_fprog){1, &allow}) < 0 &&
           errno == EBUSY;
}

bool filter_restrict(enum filter_role role)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filters[role]) == 0;
}
