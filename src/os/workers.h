/* Work done side by side in forked processes, since call_run wants a process to itself. */
#pragma once

#include "base/json.h"

/* Runs in the new process. Gives a new reference, which is sent back. */
typedef json_t *workers_task(void *argument);

/* {0} has none. */
struct workers {
    struct worker *running;
    size_t count;
    bool interrupted; /* an interrupt has been passed on to them */
};

#define auto_workers AUTO(workers_free)

/* Call interrupt_defer first. A worker whose parent dies sees an interrupt. */
bool workers_start(struct workers *workers, workers_task *task, void *argument, struct error *err);
/*
 * Waits for one of them to end, and gives the argument that it was started with; or NULL once `milliseconds`
 * (-1: no limit) have passed. `answer` is then a new reference, or NULL if the worker died without one.
 */
void *workers_wait(struct workers *workers, int milliseconds, json_t **answer);
/* Waits for any that are left. */
void workers_free(struct workers *workers);
