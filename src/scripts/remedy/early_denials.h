/* Carries a running script's first denials from its thread to the one that reports. */
#pragma once

#include "jail/result.h"

enum {
    EARLY_DENIALS_DELAY_MS = 3000, /* a script that ends sooner after its first denial has only its report */
    EARLY_DENIALS_MOST = 3,        /* of each action, so that a flood of one cannot hide another */
};

/* {0} has none. */
struct early_denials {
    _Atomic(struct jail_events *) posted;
    /* The rest is the reporting thread's. */
    struct jail_events *latest;
    struct jail_events told;
    int64_t since;
};

/* In the script's thread, with all its denials so far. */
void early_denials_post(struct early_denials *early, const struct jail_events *denials);
/* A denial that is due to be told, valid until the next call; or NULL. `now` is in milliseconds. */
const struct jail_event *early_denials_next(struct early_denials *early, int64_t now);
/* Once the script's thread has ended. */
void early_denials_free(struct early_denials *early);
