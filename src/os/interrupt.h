/*
 * Ctrl-C, SIGTERM and SIGHUP as a state, not a handler. Once deferred, such a signal stays pending, so every
 * loop of the process can see it and unwind; the process then dies of it in interrupt_deliver.
 */
#pragma once

#include <stdbool.h>

/*
 * Blocks the three signals, less any that the process was started ignoring. A forked child inherits that, and
 * calls this again before it starts a thread.
 */
void interrupt_defer(void);
/* Whether it is one that interrupt_defer blocks. */
bool interrupt_is_heeded(int number);
/* The signal that is waiting, or 0. */
int interrupt_pending(void);
/* A new descriptor that polls readable while one is waiting. Poll it; never read it. Sets errno. */
int interrupt_open(void);
/* Clears a blocked signal, if it is waiting. */
void interrupt_forget(int number);
/* Unblocks them: if one is waiting, this does not return. */
void interrupt_deliver(void);
