#include "jail/server.h"

#include "jail/linux/capability.h"
#include "jail/linux/filter.h"
#include "jail/linux/landlock.h"
#include "os/system_dirs.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

static _Noreturn void become_server(const struct jail_server *server, pid_t parent)
{
    struct strv readable = {0};
    for (const char *const *dir = system_dirs; *dir; dir++)
        strv_add(&readable, *dir);
    strv_add_all(&readable, server->readable);
    if (jail_server_set_up(server) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        capability_keep_only(0) && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        landlock_confine_reader(&readable) && filter_restrict(FILTER_SERVER))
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
