#include "jail/macos/command.h"

#include "jail/child.h"
#include "jail/control.h"
#include "jail/macos/profile.h"
#include "jail/macos/tree.h"
#include "os/descriptors.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* In the foreground it stays in the keeper's session: Ctrl-Z does not stop a group with no parent there. */
static bool leave_group(const struct launch *launch, int terminal)
{
    if (!launch->in_foreground)
        return setsid() >= 0;
    return setpgid(0, 0) == 0 && (terminal < 0 || tcsetpgrp(terminal, getpid()) == 0);
}

/* Seatbelt checks a file when it is opened, so a descriptor that is left open stays usable. */
static bool confine(const struct launch *launch, const struct seatbelt_profile *profile, int terminal,
                    int keeper, struct error *err)
{
    child_reset_signals(launch);
    if (!leave_group(launch, terminal) || !child_set_streams(launch))
        return error_errno(err, "set up the command's descriptors");
    descriptors_close_all_but(&keeper, 1);
    descriptors_set_limit(launch->descriptors);
    if (!child_lower_limit(RLIMIT_CORE, 0) || !child_limit_processor_time(&launch->plan.limits))
        return error_errno(err, "set the command's limits");
    if (chdir(launch->cwd) < 0)
        return error_errno(err, "enter %s", launch->cwd);
    return seatbelt_enter(profile, err);
}

static _Noreturn void become_command(const struct launch *launch, const struct seatbelt_profile *profile,
                                     int terminal, int keeper)
{
    struct error err;
    if (!confine(launch, profile, terminal, keeper, &err)) {
        control_send_error(keeper, &err);
        _exit(1);
    }
    control_send(keeper, CONTROL_READY, 0, -1);
    unsigned unused;
    if (!control_await(keeper, &unused, NULL, &err))
        _exit(1);
    close(keeper);
    child_set_signal_mask(launch);
    child_execute(launch);
}

static bool make_profile(const struct launch *launch, uint16_t proxy_port, int terminal,
                         struct seatbelt_profile *profile, struct error *err)
{
    char name[PATH_MAX];
    const int cause = terminal < 0 ? 0 : ttyname_r(terminal, name, sizeof name);
    if (cause)
        return error_of(err, ERROR_FAILED, cause, "name the command's terminal");
    const struct profile_setting setting = {.id = launch->id,
                                            .scratch = launch->scratch,
                                            .terminal = terminal < 0 ? NULL : name,
                                            .in_foreground = launch->in_foreground,
                                            .proxy_port = proxy_port};
    return profile_for_command(&launch->plan, &setting, profile, err);
}

/* The call that answers is private to Apple, and may change. */
static bool is_recognised(uint64_t id, pid_t command, struct error *err)
{
    return (tree_holds(id, command) && !tree_holds(id, getpid()) &&
            !tree_holds(profile_supervisor_id(id), command)) ||
           error_refuse(err,
                        "this system does not tell which processes are a jail's, so they could not be ended");
}

pid_t command_start(const struct launch *launch, uint16_t proxy_port, int terminal, struct error *err)
{
    auto_seatbelt_profile struct seatbelt_profile profile = {0};
    if (!make_profile(launch, proxy_port, terminal, &profile, err))
        return -1;
    int ends[2] = {-1, -1};
    const pid_t command = channel_open(ends) ? fork() : -1;
    if (command == 0)
        become_command(launch, &profile, terminal, ends[1]);
    auto_fd int channel = ends[0];
    fd_close(&ends[1]);
    if (command < 0) {
        error_errno(err, "start the command");
        return -1;
    }
    unsigned unused;
    if (control_await(channel, &unused, NULL, err) && is_recognised(launch->id, command, err)) {
        control_send(channel, CONTROL_READY, 0, -1);
        return command;
    }
    kill(command, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(command, NULL, 0));
    return -1;
}
