/* The time. */
#pragma once

#include <stdint.h>

struct timestamp {
    char text[32];
};

/* Milliseconds on a clock that only goes forward. */
int64_t clock_ms(void);
/* Now, as 2026-01-31T12:00:00.000Z. */
struct timestamp clock_timestamp(void);

/*
 * Time for which this process has run, and not been suspended by Ctrl-Z. It tells a suspension by the gap
 * between two readings, so it suits a loop that reads it every few dozen milliseconds. {0} has not started.
 */
struct stopwatch {
    int64_t read_at, elapsed;
};

/* Milliseconds since the first reading. */
int64_t stopwatch_read(struct stopwatch *stopwatch);
