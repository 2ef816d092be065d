#include "os/macos/kqueue.h"

#include "base/auto.h"

#include <time.h>

#include <signal.h>
#include <unistd.h>

static bool change(int queue, struct kevent event, uint16_t action)
{
    event.flags |= action;
    return kevent(queue, &event, 1, NULL, 0, NULL) == 0;
}

static struct kevent signal_event(int number)
{
    return (struct kevent){.ident = (uintptr_t)number, .filter = EVFILT_SIGNAL};
}

int kqueue_open(struct kevent event)
{
    auto_fd int queue = kqueue();
    return queue >= 0 && change(queue, event, EV_ADD) ? fd_take(&queue) : -1;
}

int kqueue_open_signals(const int *numbers, size_t count)
{
    auto_fd int queue = kqueue();
    for (size_t i = 0; i < count; i++)
        if (queue < 0 || !change(queue, signal_event(numbers[i]), EV_ADD))
            return -1;
    return fd_take(&queue);
}

void kqueue_repeat_pending(const int *numbers, size_t count)
{
    sigset_t earlier;
    sigpending(&earlier);
    for (size_t i = 0; i < count; i++)
        if (sigismember(&earlier, numbers[i]))
            kill(getpid(), numbers[i]);
}

void kqueue_forget_signal(int queue, int number)
{
    if (change(queue, signal_event(number), EV_DELETE))
        change(queue, signal_event(number), EV_ADD);
}

bool kqueue_take(int queue, struct kevent *event)
{
    return kevent(queue, NULL, 0, event, 1, &(struct timespec){0}) == 1;
}
