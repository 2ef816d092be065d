/* Running a function in a copy of this process, for work that changes a process for good. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Runs in the copy. What it adds to `answer` is sent back. */
typedef void subprocess_task(void *argument, struct buffer *answer);

/*
 * Waits for the copy to end. `answered` is false if it died first. This process has one thread, and has
 * called interrupt_defer: an interrupt is passed on, and so is this process's death.
 */
bool subprocess_run(subprocess_task *task, void *argument, struct buffer *answer, bool *answered,
                    struct error *err);
