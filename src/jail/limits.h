/* The jail's limits. docs/jail.md lists them for users. */
#pragma once

enum {
    JAIL_DEFAULT_SECONDS = 30 * 60,
    JAIL_DEFAULT_PROCESSES = 1024,
    JAIL_THREADS_A_PROCESS = 8,
    JAIL_DEFAULT_OUTPUT_BYTES = 256 << 20,
    JAIL_KEPT_OUTPUT = 256 << 10,
    JAIL_MOST_EVENTS = 4096,
    JAIL_MOST_CLUES = 2048, /* of each kind */
    JAIL_MOST_TRACED = 50000,
    JAIL_SIGNALS = 32,       /* the numbers below this are those that every system has */
    JAIL_TICK_MS = 25,       /* between two counts of the processes */
    JAIL_IDLE_TICK_MS = 150, /* in its place, where neither time nor processes are limited */
    JAIL_GRACE_MS = 2000,    /* for a script, or what a command leaves, to end after a signal */
};
