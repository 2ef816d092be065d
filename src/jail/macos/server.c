#include "jail/server.h"

#include "jail/jail.h"
#include "jail/macos/profile.h"
#include "jail/plan_check.h"
#include "os/descriptors.h"
#include "os/macos/process_table.h"

#include <signal.h>
#include <stdio.h>

enum {
    WATCH_MICROSECONDS = 100000
};

/* macOS sends no signal at a parent's death. So a child of the server watches, for as long as the server
 * lives. */
static bool die_with(pid_t starter)
{
    const pid_t server = getpid(), watcher = fork();
    if (watcher != 0)
        return watcher > 0;
    descriptors_close_all_but(NULL, 0);
    while (getppid() == server) {
        if (!process_table_is_alive(starter))
            kill(server, SIGKILL);
        usleep(WATCH_MICROSECONDS);
    }
    _exit(0);
}

static bool make_profile(const struct jail_server *server, struct seatbelt_profile *profile,
                         struct error *err)
{
    auto_jail_plan struct jail_plan plan = {0};
    auto_jail_result struct jail_result memory = {0};
    profile_add_base(&plan);
    strv_foreach (path, server->readable)
        jail_plan_add(&plan, JAIL_READ, path);
    return jail_plan_resolve(&plan, &memory.resolved, err) &&
           profile_for_server(jail_new_id(), &plan, profile, err);
}

static _Noreturn void become_server(const struct jail_server *server, const struct seatbelt_profile *profile,
                                    pid_t starter)
{
    struct error err;
    const bool is_set_up =
        (jail_server_set_up(server) && die_with(starter)) || error_errno(&err, "set it up");
    if (is_set_up && seatbelt_enter(profile, &err)) {
        execve(server->argv->items[0], server->argv->items, (char *[]){NULL});
        error_errno(&err, "execute it");
    }
    dprintf(STDERR_FILENO, "cannot start %s confined: %s\n", server->argv->items[0], err.text);
    _exit(1);
}

pid_t jail_server_start(const struct jail_server *server, struct error *err)
{
    auto_seatbelt_profile struct seatbelt_profile profile = {0};
    if (!make_profile(server, &profile, err))
        return -1;
    const pid_t starter = getpid(), child = fork();
    if (child == 0)
        become_server(server, &profile, starter);
    if (child < 0)
        error_errno(err, "start a server");
    return child;
}
