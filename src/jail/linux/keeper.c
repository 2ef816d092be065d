#include "jail/linux/keeper.h"

#include "jail/child.h"
#include "jail/control.h"
#include "jail/linux/leader.h"
#include "jail/linux/tag.h"
#include "os/descriptors.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum {
    GO_BETWEEN_STACK = 64 << 10,
};

static bool is_init(const struct launch *launch)
{
    return launch->in_namespaces && getpid() == 1;
}

static void signal_tree(const struct launch *launch, int number)
{
    if (is_init(launch))
        kill(-1, number);
    else
        tag_kill(launch->id, number);
}

/* False at anything but a signal to pass on. */
static bool obey(const struct launch *launch, pid_t command)
{
    struct control_message received;
    control_receive(SPAWN_CHANNEL, &received, CHANNEL_WAIT);
    if (received.type != CONTROL_SIGNAL || !launch->in_foreground)
        return false;
    if (received.value == SIGCONT)
        signal_tree(launch, SIGCONT);
    else
        leader_ask_to_signal(command, received.value);
    return true;
}

static void follow_stop(const struct launch *launch, pid_t command)
{
    siginfo_t child = {0};
    if (waitid(P_PID, (id_t)command, &child, WSTOPPED | WNOHANG) < 0 || !child.si_pid)
        return;
    signal_tree(launch, SIGSTOP);
    control_send(SPAWN_CHANNEL, CONTROL_STOPPED, 0, -1);
}

/* Reaps orphans until the command has ended, or Stockade has closed the control channel. */
static int wait_for_command(const struct launch *launch, pid_t command)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    const int children = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    struct pollfd watched[] = {{SPAWN_CHANNEL, POLLIN, 0}, {children, POLLIN, 0}};
    while (children >= 0 && TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) > 0 &&
           (!watched[0].revents || obey(launch, command))) {
        struct signalfd_siginfo signal_info;
        if (read(children, &signal_info, sizeof signal_info) < 0 && errno != EAGAIN)
            break;
        /* The command is left unreaped, so that its group's id cannot pass to another. */
        for (siginfo_t child = {0};
             waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid; child.si_pid = 0) {
            if (child.si_pid == command)
                return child.si_code == CLD_EXITED ? W_EXITCODE(child.si_status, 0) : child.si_status;
            waitpid(child.si_pid, NULL, 0);
        }
        if (launch->in_foreground)
            follow_stop(launch, command);
    }
    return STATUS_KILLED;
}

static void kill_tree(const struct launch *launch, pid_t command)
{
    if (is_init(launch)) {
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

static _Noreturn void wait_and_report(const struct launch *launch, pid_t command)
{
    launch_keep_locks_and(launch, (const int[]){SPAWN_CHANNEL}, 1);
    const int status = wait_for_command(launch, command);
    kill_tree(launch, command);
    control_send(SPAWN_CHANNEL, CONTROL_EXITED, (unsigned)status, -1);
    _exit(0);
}

static _Noreturn void fail(int channel, const struct error *err)
{
    control_send_error(channel, err);
    _exit(1);
}

static _Noreturn void run_namespace_keeper(struct namespaces *namespaces, int channel)
{
    struct error err, later;
    struct launch launch = {0};
    descriptors_close_all_but((int[]){SPAWN_CHANNEL, channel}, 2);
    const bool began = become_keeper(&err) && namespaces_map_ids(namespaces, &err);
    if (began)
        namespaces_leave_network(namespaces);
    if (!launch_receive(channel, &launch, &later))
        _exit(1);
    launch_keep_locks_and(&launch, (const int[]){SPAWN_CHANNEL, channel}, 2);
    if (began && launch.in_foreground)
        namespaces_scatter_pids();
    if (!began || !namespaces_mount(namespaces, &launch.plan, &err))
        fail(channel, &err);
    if (launch.plan.policy != JAIL_POLICY_ON)
        namespaces_raise_loopback(namespaces);
    control_send(channel, CONTROL_READY, namespaces->layers, -1);
    unsigned command;
    if (!control_await(channel, &command, NULL, &err))
        _exit(1);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    wait_and_report(&launch, (pid_t)command);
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
        run_namespace_keeper(&keeper->namespaces, theirs);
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
    int terminal;
    const int listener = confine_self(confinement, channel, &terminal, &err);
    if (listener < 0)
        fail(channel, &err);
    control_send(channel, CONTROL_READY, 0, listener);
    close(listener);
    close(channel);
    if (confinement->launch->in_foreground)
        leader_run(confinement->launch, terminal);
    child_execute(confinement->launch);
}

static _Noreturn void run_plain_keeper(const struct confinement *confinement, int channel)
{
    struct error err;
    if (!become_keeper(&err))
        fail(channel, &err);
    /* It shares the supervisor's Landlock domain, so only this keeps the supervisor out of its memory. */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0) {
        error_errno(&err, "protect the keeper");
        fail(channel, &err);
    }
    wait_and_report(confinement->launch, fork_command(confinement, channel));
}

struct handover {
    const struct keeper *keeper;
    const struct confinement *confinement;
    int channel;
};

/* Runs a child that shares this process's memory, which is cheaper than a fork, and waits for it to exit. */
static bool run_go_between(int (*function)(void *), struct handover *handover, char *stack_top)
{
    const pid_t child = clone(function, stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, handover);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

/* It forks the command and exits, so the keeper adopts the command. */
static int fork_orphan(void *argument)
{
    const struct handover *handover = argument;
    const pid_t command = fork_command(handover->confinement, handover->channel);
    control_send(handover->keeper->channel, CONTROL_READY, (unsigned)command, -1);
    _exit(0);
}

/* Only the child of a process that has joined a pid namespace is in it. */
static int join_namespaces(void *argument)
{
    struct handover *handover = argument;
    struct error err;
    _Alignas(16) char stack[GO_BETWEEN_STACK];
    if (!namespaces_join(&handover->keeper->namespaces, &err))
        fail(handover->channel, &err);
    if (!run_go_between(fork_orphan, handover, stack + sizeof stack)) {
        error_errno(&err, "start the command");
        fail(handover->channel, &err);
    }
    _exit(0);
}

static bool fork_into_namespaces(const struct keeper *keeper, const struct confinement *confinement,
                                 int channel)
{
    _Alignas(16) char stack[2 * GO_BETWEEN_STACK];
    return run_go_between(join_namespaces, &(struct handover){keeper, confinement, channel},
                          stack + sizeof stack);
}

static bool fork_keeper(const struct confinement *confinement, int channel)
{
    const pid_t child = fork();
    if (child == 0)
        run_plain_keeper(confinement, channel);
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
