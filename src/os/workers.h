/* Tasks that run side by side, each in a thread. */
#pragma once

#include "base/auto.h"
#include "base/error.h"

typedef void workers_task(void *argument);

struct workers;

#define auto_workers AUTO(workers_free)

/*
 * Call interrupt_defer first: every thread then sees an interrupt. While the workers exist, the process may
 * open as many descriptors as the system permits.
 */
struct workers *workers_new(void) __attribute__((returns_nonnull));
/* Waits for the tasks that are left. */
void workers_free(struct workers **variable);

bool workers_start(struct workers *workers, workers_task *task, void *argument, struct error *err);
/* The tasks that were started, and that workers_wait has not yet returned. */
size_t workers_count(const struct workers *workers);
/* Waits for a task to end, and returns its argument; or NULL once `milliseconds` have passed. */
void *workers_wait(struct workers *workers, int milliseconds);
