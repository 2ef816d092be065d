/* Calls that are aimed at a process. Its id is in a register, so the kernel goes on with the one we saw. */
#include "jail/linux/supervisor/trap.h"
#include "jail/linux/tag.h"

#include <signal.h>
#include <sys/resource.h>

static int check_target(const struct supervisor *supervisor, pid_t pid)
{
    if (pid == 0 || supervisor->launch->in_namespaces || tag_is_on(supervisor->launch->id, pid))
        return REPLY_CONTINUE;
    return pid > 0 && getpgid(pid) < 0 && errno == ESRCH ? -ESRCH : -EPERM;
}

int trap_process(struct supervisor *supervisor, const struct notification *notification)
{
    return check_target(supervisor, (pid_t)notification->args[0]);
}

int trap_kill(struct supervisor *supervisor, const struct notification *notification)
{
    /* A group lies within one session, and no session of the jail's has an outsider in it. */
    const pid_t pid = (pid_t)notification->args[0];
    if (pid < -1 && pid != INT_MIN)
        return tag_is_in_group(supervisor->launch->id, -pid) ? REPLY_CONTINUE : -ESRCH;
    return check_target(supervisor, pid);
}

int trap_setpriority(struct supervisor *supervisor, const struct notification *notification)
{
    return (int)notification->args[0] == PRIO_PROCESS ? check_target(supervisor, (pid_t)notification->args[1])
                                                      : -EPERM;
}

int trap_prlimit(struct supervisor *supervisor, const struct notification *notification)
{
    const pid_t pid = (pid_t)notification->args[0];
    const bool is_keeper = pid == 1;
    if (notification->args[2] && is_keeper)
        return -EPERM;
    return check_target(supervisor, pid);
}

/*
 * Until the supervisor has taken a trapped call, a signal ends it with EINTR, unless the handler has
 * SA_RESTART. No program expects that of stat: dash's `test -f` would be false whenever a child ends.
 */
int trap_child_handler(struct supervisor *supervisor, const struct notification *notification)
{
    (void)supervisor;
    struct {
        void (*handler)(int);
        unsigned long flags;
    } action; /* the start of the kernel's struct sigaction, which the C library has made for this call */
    if (notification_read(notification, notification->args[1], &action, sizeof action) &&
        action.handler != SIG_DFL && action.handler != SIG_IGN && !(action.flags & SA_RESTART)) {
        action.flags |= SA_RESTART;
        notification_write(notification, notification->args[1], &action, sizeof action);
    }
    return REPLY_CONTINUE;
}
