#include "jail/linux/leader.h"

#include "jail/limits.h"
#include "jail/linux/confine.h"
#include "os/clock.h"
#include "os/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* A real-time signal is queued, so each request arrives once and in order. */
#define REQUEST SIGRTMIN

struct leader {
    pid_t command;
    int terminal;
    bool has_ended;
    int status;          /* the command's, from waitpid */
    int64_t grace_until; /* the group has been told to end, and may outlive the command until then */
};

void leader_ask_to_signal(pid_t leader, unsigned request)
{
    sigqueue(leader, REQUEST, (union sigval){.sival_int = (int)request});
}

static _Noreturn void run_command(const struct launch *launch, int terminal)
{
    setpgid(0, 0);
    if (terminal >= 0)
        tcsetpgrp(terminal, getpid());
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int number = 1; number < SIGRTMIN; number++)
        if (launch->blocked >> number & 1)
            sigaddset(&blocked, number);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    confine_execute(launch);
}

static void pass_on(struct leader *leader, int request)
{
    const int number = request & ~LEADER_TO_GROUP;
    if (number == request) {
        if (!leader->has_ended)
            kill(leader->command, number);
        return;
    }
    const pid_t group = tcgetpgrp(leader->terminal);
    kill(group > 1 && group != getpgrp() ? -group : -leader->command, number);
    if (number != SIGTSTP)
        leader->grace_until = clock_ms() + JAIL_GRACE_MS;
}

/* False once there is no child left. The keeper sees this process stop, and stops the rest. */
static bool reap(struct leader *leader)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
        if (child != leader->command || leader->has_ended)
            continue;
        leader->has_ended = !WIFSTOPPED(status);
        leader->status = status;
        if (!leader->has_ended)
            kill(getpid(), SIGSTOP);
    }
    return child == 0;
}

static _Noreturn void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t others;
        sigfillset(&others);
        sigdelset(&others, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_SETMASK, &others, NULL);
        kill(getpid(), WTERMSIG(status));
    }
    _exit(process_status(status));
}

void leader_run(const struct launch *launch, int terminal)
{
    prctl(PR_SET_NAME, "stockade-leader");
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    struct leader leader = {.command = fork(), .terminal = terminal};
    if (leader.command == 0)
        run_command(launch, terminal);
    if (leader.command < 0)
        _exit(126);
    setpgid(leader.command, 0);
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, REQUEST);
    while (reap(&leader) && (!leader.has_ended || clock_ms() < leader.grace_until)) {
        const struct timespec tick = {.tv_nsec = JAIL_TICK_MS * 1000000L};
        siginfo_t info;
        if (sigtimedwait(&heard, &info, leader.has_ended ? &tick : NULL) == REQUEST)
            pass_on(&leader, info.si_value.sival_int);
    }
    end_as(leader.status);
}
