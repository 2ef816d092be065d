#include "os/interrupt.h"

#include "os/primitives.h"

#include <sys/signalfd.h>

/* A signal to the process is pending in all of its threads. */
void interrupt_track(const int *numbers, size_t count)
{
    (void)numbers, (void)count;
}

sigset_t interrupt_list_waiting(void)
{
    sigset_t pending;
    sigpending(&pending);
    return pending;
}

int interrupt_watch(const int *numbers, size_t count)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < count; i++)
        sigaddset(&set, numbers[i]);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void interrupt_forget(int number)
{
    sigset_t set;
    sigemptyset(&set);
    if (sigaddset(&set, number) == 0)
        sigtimedwait(&set, NULL, &(struct timespec){0});
}
