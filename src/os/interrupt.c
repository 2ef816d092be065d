#include "os/interrupt.h"

#include "base/auto.h"
#include "os/primitives.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

struct heeded {
    int numbers[COUNT_OF(signals)];
    size_t count;
    sigset_t set;
};

static struct heeded find_heeded(void)
{
    struct heeded heeded = {.count = 0};
    sigemptyset(&heeded.set);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            heeded.numbers[heeded.count++] = signals[i];
            sigaddset(&heeded.set, signals[i]);
        }
    }
    return heeded;
}

void interrupt_defer(void)
{
    const struct heeded heeded = find_heeded();
    sigprocmask(SIG_BLOCK, &heeded.set, NULL);
    interrupt_track(heeded.numbers, heeded.count);
}

bool interrupt_is_heeded(int number)
{
    const struct heeded heeded = find_heeded();
    return sigismember(&heeded.set, number) == 1;
}

int interrupt_pending(void)
{
    const sigset_t waiting = interrupt_list_waiting();
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigismember(&waiting, signals[i]))
            return signals[i];
    return 0;
}

int interrupt_open(void)
{
    const struct heeded heeded = find_heeded();
    return interrupt_watch(heeded.numbers, heeded.count);
}

void interrupt_deliver(void)
{
    const struct heeded heeded = find_heeded();
    sigprocmask(SIG_UNBLOCK, &heeded.set, NULL);
}
