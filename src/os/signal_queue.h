/* Signals as input to a loop. No other thread of the process may have them unblocked. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

struct signal_queue {
    int fd;          /* polls readable while one is waiting. Start it as -1 */
    sigset_t before; /* the thread's mask */
    sigset_t taken;
};

struct queued_signal {
    int number;
    bool from_terminal; /* and so to our whole process group. macOS does not say, so there it is a guess */
};

/* Takes these signals, even those that the process ignores. Sets errno. */
bool signal_queue_open(struct signal_queue *queue, const int *numbers, size_t count);
/* False if none is waiting. */
bool signal_queue_next(struct signal_queue *queue, struct queued_signal *next);
/* Drops those that are waiting and that the mask would let through, and puts the mask back. */
void signal_queue_close(struct signal_queue *queue);
/* Stops this process as Ctrl-Z does, and with `group` its process group. Returns once it is continued. */
void signal_queue_suspend(struct signal_queue *queue, bool group);
