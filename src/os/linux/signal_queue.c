#include "os/signal_queue.h"

#include "base/auto.h"

#include <sys/signalfd.h>

bool signal_queue_open(struct signal_queue *queue, const int *numbers, size_t count)
{
    sigemptyset(&queue->taken);
    for (size_t i = 0; i < count; i++)
        sigaddset(&queue->taken, numbers[i]);
    queue->fd = signalfd(-1, &queue->taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return queue->fd >= 0 && sigprocmask(SIG_BLOCK, &queue->taken, &queue->before) == 0;
}

bool signal_queue_next(struct signal_queue *queue, struct queued_signal *next)
{
    struct signalfd_siginfo info;
    if (read(queue->fd, &info, sizeof info) != sizeof info)
        return false;
    *next = (struct queued_signal){(int)info.ssi_signo, info.ssi_code == SI_KERNEL};
    return true;
}

void signal_queue_close(struct signal_queue *queue)
{
    if (queue->fd < 0)
        return;
    sigset_t dropped;
    sigprocmask(SIG_BLOCK, NULL, &dropped);
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&queue->before, number))
            sigdelset(&dropped, number);
    while (sigtimedwait(&dropped, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &queue->before, NULL);
    fd_close(&queue->fd);
}

void signal_queue_suspend(struct signal_queue *queue, bool group)
{
    (void)queue;
    sigset_t stop, before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    kill(group ? 0 : getpid(), SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
