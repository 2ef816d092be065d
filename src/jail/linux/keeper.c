#include "jail/linux/keeper.h"

#include "jail/linux/control.h"
#include "jail/linux/tag.h"
#include "os/descriptors.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum {
    STATUS_KILLED = 128 + SIGKILL
};

/* Reaps orphans until the command has ended, or Stockade has closed the control channel. */
static int wait_for_command(pid_t command)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    const int children = signalfd(-1, &set, SFD_CLOEXEC);
    struct pollfd watched[] = {{SPAWN_CHANNEL, POLLIN, 0}, {children, POLLIN, 0}};
    while (children >= 0 && TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) > 0 &&
           !watched[0].revents) {
        struct signalfd_siginfo signal_info;
        if (read(children, &signal_info, sizeof signal_info) < 0)
            break;
        /* The command is left unreaped, so that its group's id cannot pass to another. */
        for (siginfo_t child = {0};
             waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid; child.si_pid = 0) {
            if (child.si_pid == command)
                return child.si_code == CLD_EXITED ? child.si_status : 128 + child.si_status;
            waitpid(child.si_pid, NULL, 0);
        }
    }
    return STATUS_KILLED;
}

static void kill_tree(const struct launch *launch, pid_t command)
{
    if (launch->in_namespaces && getpid() == 1) {
        kill(-1, SIGKILL);
        while (waitpid(-1, NULL, __WALL) > 0)
            continue;
        return;
    }
    kill(-command, SIGKILL);
    kill(command, SIGKILL);
    waitpid(command, NULL, WNOHANG);
    tag_reap(launch->id);
}

static bool become_keeper(struct error *err)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "stockade-keeper");
    /* A signal to Stockade's process group must not kill the keeper with it. */
    return (setsid() >= 0 && prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0) ||
           error_errno(err, "start the keeper");
}

static _Noreturn void keep(const struct launch *launch, pid_t command)
{
    launch_keep_locks_and(launch, SPAWN_CHANNEL, -1);
    const int status = wait_for_command(command);
    kill_tree(launch, command);
    control_send(SPAWN_CHANNEL, CONTROL_EXITED, (unsigned)status, -1);
    _exit(0);
}

static _Noreturn void fail(int channel, const struct error *err)
{
    control_send_error(channel, err);
    _exit(1);
}

static _Noreturn void keep_namespaces(struct namespaces *namespaces, int channel)
{
    struct error err, later;
    struct launch launch = {0};
    descriptors_close_all_but((int[]){SPAWN_CHANNEL, channel}, 2);
    const bool began = become_keeper(&err) && namespaces_map_ids(namespaces, &err);
    if (began)
        namespaces_leave_network(namespaces);
    if (!launch_receive(channel, &launch, &later))
        _exit(1);
    launch_keep_locks_and(&launch, SPAWN_CHANNEL, channel);
    if (!began || !namespaces_mount(namespaces, &launch.plan, &err))
        fail(channel, &err);
    if (launch.plan.policy != JAIL_POLICY_ON)
        namespaces_raise_loopback(namespaces);
    control_send(channel, CONTROL_READY, namespaces->layers, -1);
    unsigned command;
    if (!control_await(channel, &command, NULL, &err))
        _exit(1);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    keep(&launch, (pid_t)command);
}

bool keeper_start_in_namespaces(struct keeper *keeper, struct error *err)
{
    int ends[2];
    if (!channel_open(ends))
        return error_errno(err, "start the keeper");
    keeper->channel = ends[0];
    auto_fd int theirs = ends[1];
    keeper->pid = namespaces_fork(&keeper->namespaces);
    if (keeper->pid == 0)
        keep_namespaces(&keeper->namespaces, theirs);
    return keeper->pid > 0 || error_errno(err, "make namespaces");
}

/* The keeper gets the same launch, with the mounts for its plan and no variables. */
bool keeper_send_mounts(const struct keeper *keeper, const struct launch *launch, const struct rules *rules,
                        struct error *err)
{
    auto_jail_plan struct jail_plan mounts = {.policy = launch->plan.policy};
    namespaces_list_mounts(rules, &mounts);
    struct launch theirs = *launch;
    theirs.plan = mounts;
    theirs.env = (struct strv){0};
    return launch_send(keeper->channel, &theirs, err);
}

bool keeper_await_namespaces(struct keeper *keeper, struct error *err)
{
    return control_await(keeper->channel, &keeper->namespaces.layers, NULL, err) &&
           namespaces_open(&keeper->namespaces, keeper->pid, err);
}

/* Returns the command's id. */
static pid_t fork_command(const struct confinement *confinement, int channel)
{
    struct error err;
    const pid_t command = fork();
    if (command < 0) {
        error_errno(&err, "start the command");
        fail(channel, &err);
    }
    if (command > 0)
        return command;
    const int listener = confine_self(confinement, channel, &err);
    if (listener < 0)
        fail(channel, &err);
    control_send(channel, CONTROL_READY, 0, listener);
    close(listener);
    close(channel);
    confine_execute(confinement->launch);
}

static _Noreturn void keep_own_child(const struct confinement *confinement, int channel)
{
    struct error err;
    if (!become_keeper(&err))
        fail(channel, &err);
    /* It shares the supervisor's Landlock domain, so only this keeps the supervisor out of its memory. */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0) {
        error_errno(&err, "protect the keeper");
        fail(channel, &err);
    }
    keep(confinement->launch, fork_command(confinement, channel));
}

/*
 * Only the child of a process that has joined a pid namespace is in it. That child forks the command and
 * exits, so the keeper adopts the command. Neither go-between needs memory of its own, and vfork saves a
 * millisecond.
 */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
static _Noreturn void hand_to_keeper(const struct keeper *keeper, const struct confinement *confinement,
                                     int channel)
{
    struct error err;
    if (!namespaces_join(&keeper->namespaces, &err))
        fail(channel, &err);
    const pid_t inside = vfork();
    if (inside == 0) {
        control_send(keeper->channel, CONTROL_READY, (unsigned)fork_command(confinement, channel), -1);
        _exit(0);
    }
    if (inside < 0) {
        error_errno(&err, "start the command");
        fail(channel, &err);
    }
    waitpid(inside, NULL, 0);
    _exit(0);
}

static bool fork_into_namespaces(const struct keeper *keeper, const struct confinement *confinement,
                                 int channel)
{
    const pid_t child = vfork();
    if (child == 0)
        hand_to_keeper(keeper, confinement, channel);
    return child > 0 && waitpid(child, NULL, 0) == child;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */

static bool fork_keeper(const struct confinement *confinement, int channel)
{
    const pid_t child = fork();
    if (child == 0)
        keep_own_child(confinement, channel);
    return child > 0;
}

int keeper_start_command(const struct keeper *keeper, const struct confinement *confinement,
                         struct error *err)
{
    int ends[2] = {-1, -1};
    const bool forked = channel_open(ends) && (confinement->launch->in_namespaces
                                                   ? fork_into_namespaces(keeper, confinement, ends[1])
                                                   : fork_keeper(confinement, ends[1]));
    auto_fd int ours = ends[0];
    fd_close(&ends[1]);
    if (!forked) {
        error_errno(err, "start the command");
        return -1;
    }
    return fd_take(&ours);
}
