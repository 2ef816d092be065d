#include "jail/macos/keeper.h"

#include "jail/control.h"
#include "jail/limits.h"
#include "jail/macos/command.h"
#include "jail/macos/supervisor.h"
#include "jail/macos/system_log.h"
#include "jail/macos/tree.h"
#include "os/clock.h"
#include "os/descriptors.h"
#include "os/signal_queue.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

struct keeper {
    struct launch launch;
    struct keeper_setting setting;
    struct signal_queue children;
    pid_t supervisor, command;
    int log; /* the end of a pipe to the supervisor */
    bool has_ended;
    int status;          /* the command's, as from waitpid */
    int64_t grace_until; /* its group has been told to end, and may outlive it until then */
};

bool keeper_send(int control, const struct launch *launch, const struct keeper_setting *setting,
                 struct error *err)
{
    if (!launch_send(control, launch, err))
        return false;
    control_send(control, CONTROL_READY, setting->skips_log_if_sound, setting->terminal);
    for (size_t i = 0; i < PROXY_PORT_LISTENERS; i++)
        control_send(control, CONTROL_READY, setting->port.number, setting->port.listeners[i]);
    return true;
}

static bool receive(struct keeper *keeper, struct error *err)
{
    struct keeper_setting *setting = &keeper->setting;
    unsigned value;
    if (!launch_receive(SPAWN_CHANNEL, &keeper->launch, err) ||
        !control_await(SPAWN_CHANNEL, &value, &setting->terminal, err))
        return false;
    setting->skips_log_if_sound = value;
    for (size_t i = 0; i < PROXY_PORT_LISTENERS; i++)
        if (!control_await(SPAWN_CHANNEL, &value, &setting->port.listeners[i], err))
            return false;
    setting->port.number = (uint16_t)value;
    return true;
}

/* No signal to Stockade's group, or from the command's terminal, may end the keeper. */
static bool become_keeper(struct keeper *keeper, struct error *err)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const int terminal = keeper->setting.terminal;
    return (setsid() >= 0 && (terminal < 0 || ioctl(terminal, TIOCSCTTY, 0) == 0)) ||
           error_errno(err, "start the keeper");
}

static bool start_supervisor(struct keeper *keeper, struct error *err)
{
    int log[2] = {-1, -1}, ends[2] = {-1, -1};
    keeper->supervisor = descriptors_open_pipe(log) && channel_open(ends) ? fork() : -1;
    if (keeper->supervisor == 0)
        supervisor_run(&keeper->launch, &keeper->setting.port, log[0], ends[1]);
    auto_fd int channel = ends[0];
    keeper->log = log[1];
    fd_close(&log[0]);
    fd_close(&ends[1]);
    unsigned unused;
    return keeper->supervisor > 0 ? control_await(channel, &unused, NULL, err)
                                  : error_errno(err, "start the supervisor");
}

/* The port stays taken even if the supervisor dies, since the command may still connect to it. */
static void close_all_but_own(const struct keeper *keeper)
{
    const struct keeper_setting *setting = &keeper->setting;
    const int own[] = {SPAWN_CHANNEL, keeper->log, setting->terminal, setting->port.listeners[0],
                       setting->port.listeners[1]};
    launch_keep_locks_and(&keeper->launch, own, COUNT_OF(own));
}

static bool start(struct keeper *keeper, struct error *err)
{
    if (!receive(keeper, err) || !become_keeper(keeper, err) || !start_supervisor(keeper, err))
        return false;
    keeper->command =
        command_start(&keeper->launch, keeper->setting.port.number, keeper->setting.terminal, err);
    close_all_but_own(keeper);
    return keeper->command > 0;
}

static void pass_on(struct keeper *keeper, unsigned request)
{
    const int number = (int)(request & ~(unsigned)KEEPER_TO_GROUP);
    if (number == SIGCONT) {
        tree_signal(keeper->launch.id, SIGCONT);
    } else if (request & KEEPER_TO_GROUP) {
        /* The command can put any group of the session in front, and the keeper's is one. */
        const pid_t front = tcgetpgrp(keeper->setting.terminal);
        kill(front > 1 && front != getpgrp() ? -front : -keeper->command, number);
        if (number != SIGTSTP && number != SIGWINCH)
            keeper->grace_until = clock_ms() + JAIL_GRACE_MS;
    } else if (!keeper->has_ended) {
        kill(keeper->command, number);
    }
}

/* False at anything but a signal to pass on. */
static bool obey(struct keeper *keeper)
{
    struct control_message received;
    control_receive(SPAWN_CHANNEL, &received, CHANNEL_WAIT);
    if (received.type != CONTROL_SIGNAL || !keeper->launch.in_foreground)
        return false;
    pass_on(keeper, received.value);
    return true;
}

static void follow_command(struct keeper *keeper)
{
    int status;
    const int options = WNOHANG | (keeper->launch.in_foreground ? WUNTRACED : 0);
    if (keeper->has_ended || waitpid(keeper->command, &status, options) != keeper->command)
        return;
    if (WIFSTOPPED(status)) {
        tree_signal(keeper->launch.id, SIGSTOP);
        control_send(SPAWN_CHANNEL, CONTROL_STOPPED, 0, -1);
    } else {
        keeper->has_ended = true;
        keeper->status = status;
    }
}

/* Until a child has changed, the descriptor is ready, or that time has passed. True if it is ready. */
static bool await(struct keeper *keeper, int fd, int most_ms)
{
    struct pollfd watched[] = {{fd, POLLIN, 0}, {keeper->children.fd, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), keeper->children.fd < 0 ? JAIL_TICK_MS : most_ms);
    for (struct queued_signal next; watched[1].revents && signal_queue_next(&keeper->children, &next);)
        continue;
    return watched[0].revents;
}

/* Until the command has ended, or Stockade has stopped sending. */
static void wait_for_command(struct keeper *keeper)
{
    for (;;) {
        follow_command(keeper);
        if (keeper->has_ended &&
            (clock_ms() >= keeper->grace_until || !tree_count(keeper->launch.id).processes))
            return;
        if (await(keeper, SPAWN_CHANNEL, keeper->has_ended ? JAIL_TICK_MS : JAIL_IDLE_TICK_MS) &&
            !obey(keeper))
            return;
    }
}

/* Kills a child that takes longer than that. */
static void reap(struct keeper *keeper, pid_t child, int64_t most_ms)
{
    for (struct stopwatch waited = {0}; waitpid(child, NULL, WNOHANG) == 0; await(keeper, -1, JAIL_TICK_MS))
        if (stopwatch_read(&waited) >= most_ms)
            kill(child, SIGKILL);
}

/* It fails for a user who is no administrator, and the supervisor then reads nothing. */
static void print_log(struct keeper *keeper, int64_t milliseconds)
{
    auto_strv struct strv argv = {0};
    system_log_command(keeper->launch.id, milliseconds, &argv);
    const pid_t child = fork();
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        if (setsid() >= 0 && dup2(keeper->log, STDOUT_FILENO) >= 0) {
            descriptors_close_all_but(NULL, 0);
            execve(argv.items[0], argv.items, (char *[]){NULL});
        }
        _exit(1);
    }
    if (child > 0)
        reap(keeper, child, KEEPER_LOG_MS);
}

static bool keep(struct keeper *keeper, struct error *err)
{
    const int64_t began = clock_ms();
    /* Only now, so that the command starts with the signal as Stockade's caller left it. Else it polls. */
    signal_queue_open(&keeper->children, (const int[]){SIGCHLD}, 1);
    wait_for_command(keeper);
    if (!keeper->has_ended) {
        kill(-keeper->command, SIGKILL);
        kill(keeper->command, SIGKILL);
    }
    if (!tree_end(keeper->launch.id, KEEPER_KILL_MS, err))
        return false;
    descriptors_close_all_but((const int[]){SPAWN_CHANNEL, keeper->log, keeper->children.fd}, 3);
    control_send(SPAWN_CHANNEL, CONTROL_EXITED, (unsigned)keeper->status, -1);
    if (keeper->status || !keeper->setting.skips_log_if_sound)
        print_log(keeper, clock_ms() - began);
    fd_close(&keeper->log);
    reap(keeper, keeper->supervisor, KEEPER_LOG_MS);
    return true;
}

static int run_keeper(char *const *argv)
{
    (void)argv;
    struct keeper keeper = {.children.fd = -1, .log = -1, .status = STATUS_KILLED};
    struct error err;
    bool is_sound = start(&keeper, &err);
    if (is_sound) {
        control_send(SPAWN_CHANNEL, CONTROL_READY, 0, -1);
        is_sound = keep(&keeper, &err);
    }
    if (!is_sound && keeper.supervisor > 0)
        reap(&keeper, keeper.supervisor, 0);
    if (is_sound)
        control_send(SPAWN_CHANNEL, CONTROL_READY, 0, -1);
    else
        control_send_error(SPAWN_CHANNEL, &err);
    _exit(!is_sound);
}

const struct spawn_role jail_supervisor_role = {"stockade-keeper", run_keeper};
