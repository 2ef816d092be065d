#include "os/interrupt.h"

#include "base/auto.h"

#include <signal.h>
#include <sys/signalfd.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static sigset_t heeded(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, signals[i]);
    }
    return set;
}

void interrupt_defer(void)
{
    const sigset_t set = heeded();
    sigprocmask(SIG_BLOCK, &set, NULL);
}

bool interrupt_is_heeded(int number)
{
    const sigset_t set = heeded();
    return sigismember(&set, number) == 1;
}

int interrupt_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigismember(&pending, signals[i]))
            return signals[i];
    return 0;
}

int interrupt_open(void)
{
    const sigset_t set = heeded();
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void interrupt_deliver(void)
{
    const sigset_t set = heeded();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}
