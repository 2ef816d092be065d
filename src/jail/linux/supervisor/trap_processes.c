/* Calls that are aimed at a process. Its id is in a register, so the kernel goes on with the one we saw. */
#include "jail/linux/supervisor/supervisor.h"
#include "jail/linux/tag.h"

#include <signal.h>
#include <sys/resource.h>

static int aim(const struct broker *broker, pid_t pid)
{
    if (pid == 0 || broker->command->tier == JAIL_FULL || tag_is_on(broker->command->tag, pid))
        return REPLY_CONTINUE;
    return pid > 0 && kill(pid, 0) < 0 && errno == ESRCH ? -ESRCH : -EPERM;
}

int broker_aim(struct broker *broker, const struct notice *notice)
{
    return aim(broker, (pid_t)notice->args[0]);
}

int broker_kill(struct broker *broker, const struct notice *notice)
{
    /* A group lies within one session, and no session of the jail's has an outsider in it. */
    const pid_t pid = (pid_t)notice->args[0];
    if (pid < -1 && pid != INT_MIN)
        return tag_is_in_group(broker->command->tag, -pid) ? REPLY_CONTINUE : -ESRCH;
    return aim(broker, pid);
}

int broker_setpriority(struct broker *broker, const struct notice *notice)
{
    return (int)notice->args[0] == PRIO_PROCESS ? aim(broker, (pid_t)notice->args[1]) : -EPERM;
}

int broker_prlimit(struct broker *broker, const struct notice *notice)
{
    const pid_t pid = (pid_t)notice->args[0];
    const bool is_keeper = pid == 1;
    if (notice->args[2] && ((unsigned)notice->args[1] == RLIMIT_LOCKS || is_keeper))
        return -EPERM;
    return aim(broker, pid);
}
