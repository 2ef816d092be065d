#include "jail/linux/leader.h"

#include "jail/child.h"
#include "jail/limits.h"
#include "os/clock.h"
#include "os/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* A real-time signal is queued, so each request arrives once and in order. */
#define REQUEST SIGRTMIN

/* How long before and after a request the same signal to the leader counts as the same sender's. */
enum {
    BEFORE_MS = 1000,
    AFTER_MS = 50,
};

struct leader {
    pid_t command;
    int terminal;
    bool has_ended;
    int status;          /* the command's, from waitpid */
    int64_t grace_until; /* the group has been told to end, and may outlive the command until then */
    int held;            /* a request that waits until `held_until`, or 0 */
    int64_t held_until;
    int64_t heard_until[NSIG]; /* for each signal: until then, a request for it is dropped */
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
    child_set_signal_mask(launch);
    child_execute(launch);
}

static int number_of(int request)
{
    return request & ~(LEADER_TO_GROUP | LEADER_AT_ONCE);
}

static void give_grace(struct leader *leader, int number)
{
    if (number != SIGTSTP && number != SIGWINCH)
        leader->grace_until = clock_ms() + JAIL_GRACE_MS;
}

static void pass_on(struct leader *leader, int request)
{
    const int number = number_of(request);
    if (!(request & LEADER_TO_GROUP)) {
        if (!leader->has_ended)
            kill(leader->command, number);
        return;
    }
    const pid_t group = tcgetpgrp(leader->terminal);
    kill(group > 1 && group != getpgrp() ? -group : -leader->command, number);
    give_grace(leader, number);
}

static void release(struct leader *leader)
{
    const int request = leader->held, number = number_of(request);
    leader->held = 0;
    if (!request || number <= 0 || number >= NSIG)
        return;
    if ((request & LEADER_AT_ONCE) || clock_ms() >= leader->heard_until[number])
        pass_on(leader, request);
    leader->heard_until[number] = 0;
}

static void hear(struct leader *leader)
{
    sigset_t all;
    sigfillset(&all);
    const struct timespec tick = {.tv_nsec = JAIL_TICK_MS * 1000000L};
    siginfo_t info;
    const int number = sigtimedwait(&all, &info, leader->has_ended || leader->held ? &tick : NULL);
    if (number == REQUEST) {
        release(leader);
        leader->held = info.si_value.sival_int;
        leader->held_until = leader->held & LEADER_AT_ONCE ? 0 : clock_ms() + AFTER_MS;
    } else if (number > 0 && number != SIGCONT && info.si_code == SI_USER) {
        leader->heard_until[number] = clock_ms() + BEFORE_MS;
        give_grace(leader, number);
    }
    if (clock_ms() >= leader->held_until)
        release(leader);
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

/* Whoever signals all that is called "stockade" misses the command, and so has to miss the leader. */
static void take_name(void)
{
    static const char name[] = "jail-leader";
    prctl(PR_SET_NAME, name);
    const size_t room = strlen(program_invocation_name);
    memset(program_invocation_name, 0, room);
    memcpy(program_invocation_name, name, room < sizeof name ? room : sizeof name);
}

void leader_run(const struct launch *launch, int terminal)
{
    take_name();
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    struct leader leader = {.command = fork(), .terminal = terminal};
    if (leader.command == 0)
        run_command(launch, terminal);
    if (leader.command < 0)
        _exit(126);
    setpgid(leader.command, 0);
    /* The other end of a stream is to see when the command closes it. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    while (reap(&leader) && (!leader.has_ended || clock_ms() < leader.grace_until))
        hear(&leader);
    end_as(leader.status);
}
