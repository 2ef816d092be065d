#include "jail/server.h"

#include "jail/linux/capability.h"
#include "jail/linux/filter.h"
#include "jail/linux/landlock.h"
#include "os/descriptors.h"
#include "os/system_dirs.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static bool place_descriptors(const struct jail_server *server)
{
    int sources[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), server->output, server->output,
                     server->listeners[0], server->listeners[1]};
    const int count = COUNT_OF(sources);
    for (int fd = 0; fd < count; fd++)
        if ((sources[fd] = fcntl(sources[fd], F_DUPFD_CLOEXEC, count)) < 0)
            return false;
    for (int fd = 0; fd < count; fd++)
        if (dup2(sources[fd], fd) < 0)
            return false;
    descriptors_close_all_but((const int[]){3, 4}, JAIL_SERVER_LISTENERS);
    return true;
}

static _Noreturn void become_server(const struct jail_server *server, pid_t parent)
{
    const struct rlimit output = {JAIL_SERVER_MOST_OUTPUT, JAIL_SERVER_MOST_OUTPUT}, no_core = {0, 0};
    struct strv readable = {0};
    for (const char *const *dir = system_dirs; *dir; dir++)
        strv_add(&readable, *dir);
    strv_add_all(&readable, server->readable);
    if (place_descriptors(server) && setsid() >= 0 && chdir("/") == 0 &&
        setrlimit(RLIMIT_FSIZE, &output) == 0 && setrlimit(RLIMIT_CORE, &no_core) == 0 &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && capability_keep_only(0) &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && landlock_confine_reader(&readable) &&
        filter_restrict(FILTER_SERVER))
        execve(server->argv->items[0], server->argv->items, (char *[]){NULL});
    dprintf(STDERR_FILENO, "cannot start %s confined: %s\n", server->argv->items[0], strerror(errno));
    _exit(1);
}

pid_t jail_server_start(const struct jail_server *server, struct error *err)
{
    const pid_t parent = getpid(), child = fork();
    if (child == 0)
        become_server(server, parent);
    if (child < 0)
        error_errno(err, "start a server");
    return child;
}
