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
