#include "os/signal_queue.h"

#include "base/auto.h"
#include "os/interrupt.h"
#include "os/macos/kqueue.h"

#include <fcntl.h>
#include <pthread.h>

bool signal_queue_open(struct signal_queue *queue, const int *numbers, size_t count)
{
    sigemptyset(&queue->taken);
    for (size_t i = 0; i < count; i++)
        sigaddset(&queue->taken, numbers[i]);
    if ((queue->fd = kqueue_open_signals(numbers, count)) < 0)
        return false;
    pthread_sigmask(SIG_BLOCK, &queue->taken, &queue->before);
    kqueue_repeat_pending(numbers, count);
    return true;
}

/* The kernel does not say who sent a signal. A terminal sends these, and only to its foreground. */
static bool may_be_from_terminal(int number)
{
    if (number != SIGINT && number != SIGQUIT && number != SIGTSTP && number != SIGWINCH)
        return false;
    auto_fd int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
}

bool signal_queue_next(struct signal_queue *queue, struct queued_signal *next)
{
    struct kevent event;
    if (!kqueue_take(queue->fd, &event))
        return false;
    const int number = (int)event.ident;
    interrupt_forget(number);
    *next = (struct queued_signal){number, may_be_from_terminal(number)};
    return true;
}

void signal_queue_close(struct signal_queue *queue)
{
    if (queue->fd < 0)
        return;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&queue->taken, number) && !sigismember(&queue->before, number))
            interrupt_forget(number);
    pthread_sigmask(SIG_SETMASK, &queue->before, NULL);
    fd_close(&queue->fd);
}

/* The signal is pending in the first thread, and sigprocmask() here sets the mask of all. */
void signal_queue_suspend(struct signal_queue *queue, bool group)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    kill(group ? 0 : getpid(), SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    kqueue_forget_signal(queue->fd, SIGTSTP);
}
