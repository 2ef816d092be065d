/* One runner: claims a slice of this system's rows, screens and measures each, and publishes as it goes. */
#pragma once

#include "corpus/corpus.h"
#include "corpus/notify.h"
#include "corpus/screen/advisories.h"
#include "os/user_dirs.h"

struct runner_request {
    const struct corpus *corpus;
    const struct user_dirs *user_dirs;
    const struct advisories *advisories; /* NULL skips the screen, and each record says so */
    const char *name;                    /* what the run's id starts with, or NULL */
    const char *tier, *signing_key;      /* as in struct measure_request */
    uint64_t seconds;
    uint64_t slice, stale_minutes;
    bool chain; /* go on until there is nothing to claim */
    notify_function *notify;
};

struct runner_tally {
    size_t claimed, resumed;
    size_t results;  /* published, and not HARNESS-* */
    size_t failures; /* HARNESS-*, whether returned or recorded */
    size_t lost;     /* reclaimed from this runner before it had finished */
};

/* After a failure or an interrupt, it gives back the rows that it has not measured, if it can. */
bool runner_run(const struct runner_request *request, struct runner_tally *tally, struct error *err);
