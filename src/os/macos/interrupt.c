/*
 * macOS leaves a blocked signal pending in one thread, where the others cannot see it. So the process keeps
 * kqueues that hear the signals and are never read.
 */
#include "os/interrupt.h"

#include "base/auto.h"
#include "os/macos/kqueue.h"
#include "os/primitives.h"

#include <fcntl.h>
#include <poll.h>

/* Written before there is a second thread. A forked child has the numbers, but not the queues. */
static struct {
    pid_t owner;
    int any;
    struct pollfd each[NSIG];
} queues;

static bool has_queues(void)
{
    return queues.owner == getpid();
}

/* The kernel tells the latest queue first, so whoever is woken by `any` finds the signal in `each`. */
void interrupt_track(const int *numbers, size_t count)
{
    if (has_queues() || (queues.any = kqueue_open_signals(numbers, count)) < 0)
        return;
    for (int number = 0; number < NSIG; number++)
        queues.each[number] = (struct pollfd){-1, POLLIN, 0};
    for (size_t i = 0; i < count; i++)
        queues.each[numbers[i]].fd = kqueue_open_signals(&numbers[i], 1);
    queues.owner = getpid();
    kqueue_repeat_pending(numbers, count);
}

sigset_t interrupt_list_waiting(void)
{
    sigset_t waiting;
    sigpending(&waiting);
    struct pollfd heard[NSIG];
    memcpy(heard, queues.each, sizeof heard);
    if (has_queues() && poll(heard, NSIG, 0) > 0)
        for (int number = 1; number < NSIG; number++)
            if (heard[number].revents & POLLIN)
                sigaddset(&waiting, number);
    return waiting;
}

int interrupt_watch(const int *numbers, size_t count)
{
    return has_queues() ? fcntl(queues.any, F_DUPFD_CLOEXEC, 0) : kqueue_open_signals(numbers, count);
}

/* To ignore a signal clears it in every thread. SIGCHLD's default does that, and leaves children to be
 * reaped. */
void interrupt_forget(int number)
{
    struct sigaction before;
    const struct sigaction ignore = {.sa_handler = number == SIGCHLD ? SIG_DFL : SIG_IGN};
    if (sigaction(number, &ignore, &before) < 0)
        return;
    sigaction(number, &before, NULL);
    if (has_queues()) {
        kqueue_forget_signal(queues.any, number);
        kqueue_forget_signal(queues.each[number].fd, number);
    }
}
