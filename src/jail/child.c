#include "jail/child.h"

#include "jail/limits.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

bool child_lower_limit(int resource, uint64_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_cur < most ? limit.rlim_cur : most;
    limit.rlim_max = limit.rlim_max < most ? limit.rlim_max : most;
    return setrlimit(resource, &limit) == 0;
}

bool child_limit_processor_time(const struct jail_limits *limits)
{
    return !limits->cpus || limits->seconds == JAIL_NO_LIMIT ||
           child_lower_limit(RLIMIT_CPU, limits->cpus * limits->seconds);
}

bool child_set_streams(const struct launch *launch)
{
    for (int fd = 0; fd < 3; fd++)
        if (dup2(launch->fds[LAUNCH_STDIN + fd], fd) < 0)
            return false;
    return true;
}

void child_reset_signals(const struct launch *launch)
{
    static const int callers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    for (size_t i = 0; !launch->in_foreground && i < COUNT_OF(callers); i++)
        signal(callers[i], SIG_DFL);
}

void child_set_signal_mask(const struct launch *launch)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int number = 1; number < JAIL_SIGNALS; number++)
        if (launch->blocked >> number & 1)
            sigaddset(&blocked, number);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void child_execute(const struct launch *launch)
{
    char *no_variables[] = {NULL};
    const char *program = launch->argv.items[0];
    environ = launch->env.items ? launch->env.items : no_variables;
    /* They would tell Node of a channel to its parent, on a descriptor that is closed. */
    unsetenv("NODE_CHANNEL_FD");
    unsetenv("NODE_CHANNEL_SERIALIZATION_MODE");
    execvp(program, launch->argv.items);
    const int cause = errno;
    dprintf(STDERR_FILENO, "%s: %s\n", program, cause == ENOENT ? "command not found" : strerror(cause));
    _exit(cause == ENOENT ? 127 : 126);
}
