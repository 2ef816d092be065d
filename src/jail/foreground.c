#include "jail/foreground.h"

#include "jail/limits.h"
#include "os/clock.h"
#include "os/interrupt.h"

#include <sys/stat.h>

/* The last two are only kept from stopping this process when it touches the terminal from the background. */
static const int taken[] = {SIGINT,  SIGTERM, SIGHUP,   SIGQUIT, SIGUSR1, SIGUSR2,
                            SIGALRM, SIGTSTP, SIGWINCH, SIGTTIN, SIGTTOU};

static bool is_pipe(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

bool foreground_open(struct foreground *foreground, enum jail_streams mode, struct backend_streams *given,
                     struct error *err)
{
    *foreground = (struct foreground){.is_script = mode != JAIL_STREAMS_FOREGROUND};
    foreground->is_whole_job = getpgrp() == getpid() && !is_pipe(STDOUT_FILENO) && !is_pipe(STDERR_FILENO);
    sigemptyset(&foreground->forwarded);
    const bool has_signals = signal_queue_open(&foreground->signals, taken, COUNT_OF(taken)) ||
                             error_errno(err, "watch for signals");
    if (!terminal_relay_open(&foreground->terminal, err) || !has_signals)
        return false;
    given->terminal = foreground->terminal.theirs;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&foreground->signals.before, number) == 1 && !interrupt_is_heeded(number))
            given->blocked |= 1ULL << number;
    return true;
}

int foreground_watch(const struct foreground *foreground, struct pollfd watched[FOREGROUND_DESCRIPTORS])
{
    watched[TERMINAL_DESCRIPTORS] = (struct pollfd){foreground->signals.fd, POLLIN, 0};
    return terminal_relay_watch(&foreground->terminal, watched);
}

static void take_signal(struct foreground *foreground, struct queued_signal next, struct backend *backend)
{
    if (next.number == SIGWINCH)
        terminal_relay_resize(&foreground->terminal);
    if ((next.number == SIGWINCH && next.from_terminal) || next.number == SIGTTIN || next.number == SIGTTOU)
        return;
    backend_signal(backend, next.number, next.from_terminal);
    sigaddset(&foreground->forwarded, next.number);
    if (foreground->is_script && !foreground->interrupt && interrupt_is_heeded(next.number)) {
        foreground->interrupt = next.number;
        foreground->deadline = clock_ms() + JAIL_GRACE_MS;
    }
}

static bool is_polled(void *backend, int slave)
{
    return backend_polls_terminal(backend, slave);
}

bool foreground_work(struct foreground *foreground, const struct pollfd watched[FOREGROUND_DESCRIPTORS],
                     struct backend *backend)
{
    struct queued_signal next;
    while (watched[TERMINAL_DESCRIPTORS].revents && signal_queue_next(&foreground->signals, &next))
        take_signal(foreground, next, backend);
    terminal_relay_work(&foreground->terminal, watched, is_polled, backend);
    return !foreground->interrupt || clock_ms() < foreground->deadline;
}

/*
 * A command that reads keys itself stops itself at Ctrl-Z, and the shell waits for all of the job to stop.
 * Only that key lets a jail stop any process but this one. So any other stop is undone at once if nobody
 * would continue us: with no terminal, or in a job whose other processes would run on.
 */
void foreground_suspend(struct foreground *foreground, struct backend *backend)
{
    struct terminal_relay *terminal = &foreground->terminal;
    terminal_relay_release(terminal, foreground->signals.fd);
    if (terminal->suspend_typed || (terminal->master >= 0 && foreground->is_whole_job) ||
        sigismember(&foreground->forwarded, SIGTSTP))
        signal_queue_suspend(&foreground->signals, terminal->suspend_typed);
    terminal->suspend_typed = false;
    sigdelset(&foreground->forwarded, SIGTSTP);
    backend_signal(backend, SIGCONT, true);
}

bool foreground_was_sent(const struct foreground *foreground, int number)
{
    return sigismember(&foreground->forwarded, number) == 1 ||
           (number == SIGINT && foreground->terminal.interrupt_typed);
}

void foreground_close(struct foreground *foreground)
{
    auto_fd int interrupt = interrupt_open();
    if (foreground->interrupt)
        kill(getpid(), foreground->interrupt);
    terminal_relay_close(&foreground->terminal, interrupt);
    signal_queue_close(&foreground->signals);
}
