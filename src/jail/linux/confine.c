#include "jail/linux/confine.h"

#include "jail/child.h"
#include "jail/linux/capability.h"
#include "jail/linux/filter.h"
#include "jail/linux/tag.h"
#include "jail/linux/terminals.h"
#include "os/descriptors.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum {
    FIRST_LIBC_SIGNAL = 32
};

static bool set_limits(const struct confinement *confinement)
{
    const struct jail_limits *limits = &confinement->launch->plan.limits;
    /* A core dump may be piped to a program outside the jail: a limit of one byte stops that too. */
    if (!child_lower_limit(RLIMIT_CORE, 1) || !tag_take(confinement->launch->id))
        return false;
    descriptors_set_limit(confinement->launch->descriptors);
    if (confinement->cgroup >= 0)
        return write(confinement->cgroup, "0", 1) == 1;
    /* Not RLIMIT_AS: Node reserves far more addresses than it uses. */
    return (!limits->memory_bytes || child_lower_limit(RLIMIT_DATA, limits->memory_bytes)) &&
           child_limit_processor_time(limits);
}

/* In the foreground, the leader sets the command's mask. */
static void reset_signals(const struct launch *launch)
{
    child_reset_signals(launch);
    /* posix_spawn leaves the C library's own two signals ignored, and sigaction refuses to touch them. */
    static const unsigned long default_action[4] = {0};
    for (int number = FIRST_LIBC_SIGNAL; number < SIGRTMIN; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    sigset_t blocked;
    (launch->in_foreground ? sigfillset : sigemptyset)(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static bool drop_rights(const struct confinement *confinement, int terminal, struct error *err)
{
    /* Its own session has no terminal and no process group that an outsider is in. */
    if (setsid() < 0 || (terminal >= 0 && ioctl(terminal, TIOCSCTTY, 0) < 0) ||
        !child_set_streams(confinement->launch))
        return error_errno(err, "set up the command's descriptors");
    if (!set_limits(confinement))
        return error_errno(err, "set the command's limits");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || !capability_keep_only(0))
        return error_errno(err, "drop privileges");
    /* The supervisor has to read the arguments of its first exec. */
    if (prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) < 0)
        return error_errno(err, "let the supervisor see the command");
    if (chdir(confinement->launch->cwd) < 0)
        return error_errno(err, "enter %s", confinement->launch->cwd);
    return landlock_enforce(confinement->landlock->command_ruleset) || error_errno(err, "enforce Landlock");
}

int confine_self(const struct confinement *confinement, int kept, int *terminal, struct error *err)
{
    const struct launch *launch = confinement->launch;
    reset_signals(launch);
    const int own = launch->in_foreground ? terminals_receive(launch->fds[LAUNCH_TERMINALS]) : -1;
    *terminal = own < 0 ? -1 : own;
    if (!drop_rights(confinement, *terminal, err))
        return -1;
    descriptors_close_all_but((int[]){kept, *terminal}, 2);
    const int listener = filter_install(confinement->filter);
    if (listener < 0)
        error_errno(err, "install the seccomp filter%s", errno == EBUSY ? " under another supervisor's" : "");
    return listener;
}
