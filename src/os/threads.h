/* Tasks that run side by side, each in a thread. */
#pragma once

#include "base/auto.h"
#include "base/error.h"

typedef void threads_function(void *argument);

struct threads;

#define auto_threads AUTO(threads_free)

/*
 * Call interrupt_defer first: every thread then sees an interrupt. While the threads exist, the process may
 * open as many descriptors as the system permits.
 */
struct threads *threads_new(void) __attribute__((returns_nonnull));
/* Waits for the tasks that are left. */
void threads_free(struct threads **variable);

/* How many tasks can run at once, if each needs this many descriptors; at least 1. */
size_t threads_room(size_t descriptors_each);
bool threads_start(struct threads *threads, threads_function *function, void *argument, struct error *err);
/* The tasks that were started, and that threads_wait has not yet returned. */
size_t threads_count(const struct threads *threads);
/* Waits for a task to end, and returns its argument; or NULL once `milliseconds` have passed. */
void *threads_wait(struct threads *threads, int milliseconds);
