/* How a call ended, when that is known and recorded. */
#pragma once

#include "jail/result.h"

enum outcome_status {
    OUTCOME_SUCCEEDED, /* and published */
    OUTCOME_FAILED,    /* a step failed, or was stopped: see result.end and result.status */
    OUTCOME_REJECTED,  /* the steps succeeded, but what they left cannot be published: see `reason` */
    OUTCOME_VETOED,    /* by call_hooks.accept */
    OUTCOME_SKIPPED,   /* by call_hooks.wanted; nothing ran */
    OUTCOME_REFUSED,   /* not approved, not admitted, or not confined: see `reason` */
};

/* After any status but the first, staged paths are as they were. */
struct outcome {
    enum outcome_status status;
    unsigned abilities;        /* the jail's */
    char *step;                /* the name of the last step that was started, or NULL */
    char *reason;              /* or NULL */
    bool disk_failed;          /* rejected for the host's fault, not the steps' */
    struct jail_result result; /* of all the steps together */
    struct strv discarded;     /* the targets of those denials that are output in the private HOME */
    char *rescued;             /* NULL, or where files that may be the user's work have been saved */
    json_t *changes;           /* NULL, or what was published, in stage_seal's form */
    json_t *replayed;          /* NULL, or the origin from call_hooks.replay */
};

#define auto_outcome AUTO(outcome_free)

void outcome_free(struct outcome *outcome);
const char *outcome_status_name(enum outcome_status status);
