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
