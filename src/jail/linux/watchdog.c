#include "jail/linux/watchdog.h"

#include "os/channel.h"
#include "os/descriptors.h"

#include <sys/prctl.h>

static _Noreturn void watch(const struct launch *launch)
{
    const int lifeline = launch->fds[LAUNCH_LIFELINE];
    descriptors_close_all_but(&lifeline, 1);
    prctl(PR_SET_NAME, "stockade-watch");
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    setsid();
    struct message message = {0};
    if (channel_receive(lifeline, &message, CHANNEL_WAIT) == CHANNEL_CLOSED)
        spawn_replace_self(&launch->if_killed);
    _exit(0);
}

bool watchdog_start(const struct launch *launch, struct error *err)
{
    if (!launch->if_killed.count)
        return true;
    const pid_t child = fork();
    if (child == 0)
        watch(launch);
    return child > 0 || error_errno(err, "start the watchdog");
}
