#include "os/clock.h"

#include <stdio.h>
#include <time.h>

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct timestamp clock_timestamp(void)
{
    struct timespec now;
    struct tm utc;
    struct timestamp timestamp;
    clock_gettime(CLOCK_REALTIME, &now);
    const size_t used = strftime(timestamp.text, sizeof timestamp.text, "%FT%T", gmtime_r(&now.tv_sec, &utc));
    snprintf(timestamp.text + used, sizeof timestamp.text - used, ".%03dZ", (int)(now.tv_nsec / 1000000));
    return timestamp;
}

int64_t stopwatch_read(struct stopwatch *stopwatch)
{
    enum {
        LONGEST_GAP_MS = 200
    };
    const int64_t now = clock_ms(), gap = stopwatch->read_at ? now - stopwatch->read_at : 0;
    stopwatch->read_at = now;
    stopwatch->elapsed += gap < LONGEST_GAP_MS ? gap : LONGEST_GAP_MS;
    return stopwatch->elapsed;
}
