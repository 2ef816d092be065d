/*
 * What a run's calls did, folded from its journal's records. The journal may be another machine's or an older
 * release's: all text here is hostile, and a field that is missing or of another type counts as not recorded.
 * A string that was not recorded is NULL.
 */
#pragma once

#include "jail/result.h"
#include "policy/permit.h"

enum activity_kind {
    ACTIVITY_PACKAGE, /* a package's install scripts */
    ACTIVITY_PROJECT, /* one of the project's own scripts */
    ACTIVITY_COMMAND, /* of `run` or `exec`, or an agent's tool */
};

enum activity_execution {
    ACTIVITY_NOT_RUN, /* it was refused, or no longer needed, or the journal ends before its intent */
    ACTIVITY_STARTED, /* and has no recorded result: what it did is unknown */
    ACTIVITY_RAN,
    ACTIVITY_REPLAYED, /* the cache stood in for it */
};

enum activity_confinement {
    ACTIVITY_JAIL,       /* the base profile and the permit */
    ACTIVITY_PROFILE,    /* the project's profile and the permit. Its writes and its bytes are not recorded */
    ACTIVITY_NO_POLICY,  /* a measurement's control */
    ACTIVITY_UNCONFINED, /* only its exit status is recorded */
};

/* All of a call's connections to one host and port. */
struct activity_peer {
    char *host;
    uint64_t port, connections, failures, sent, received;
};

struct activity_call {
    int64_t seq; /* of its first record */
    enum activity_kind kind;
    char *label, *time;
    char *name, *version, *alias, *source, *checksum; /* a package's */
    char *path;           /* a package's or a workspace's directory, relative to the project */
    char *event;          /* of the project's script */
    struct strv commands; /* one for each step: the shell's text, or else the words */

    enum activity_execution execution;
    char *status; /* an outcome_status_name */
    char *reason, *end;
    char *replayed_run;
    int64_t exit; /* or -1 */

    enum activity_confinement confinement;
    struct permit permit;      /* its lists are as recorded, and unchecked */
    struct jail_events denied; /* `partial` unless the record vouches that these are all */

    /* What it published; or, with no result, what it was about to. Paths are as in stage_seal. */
    uint64_t own_changes;   /* in the package's directory, less the packages that are nested there */
    struct strv changes;    /* the others, and its outputs */
    struct strv unrecorded; /* the paths that it could write in place, where no change is recorded */

    struct activity_peer *peers;
    size_t peer_count;
    bool traffic_recorded;
    struct strv reached; /* ADDRESS:PORT, under the project's profile */
};

/* {0} is empty. */
struct activity {
    char *command, *started, *project;
    char *directory; /* where a run that has no project was started */
    char *message;   /* of its end record, or the statement that reconciled it */
    struct activity_call *calls;
    size_t count;
    char *measured, *verdict;       /* a measurement's: its package, and what it found */
    char *model, *prompt, *parent;  /* an agent's */
    struct strv children, refusals; /* the runs that it delegated to; why each tool call was turned away */

    /* Private to activity.c. */
    json_t *request;
    size_t unconfined; /* one more than the index of the unconfined script that has not ended, or 0 */
};

#define auto_activity AUTO(activity_free)
/* NOLINTBEGIN(bugprone-macro-parentheses): `call` is a name to declare */
#define activity_foreach(call, activity)                                                                     \
    for (const struct activity_call *call = (activity)->calls;                                               \
         call && call < (activity)->calls + (activity)->count; call++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Takes the records in their order. It passes over one that it does not know, or whose call it has not seen.
 */
void activity_add(struct activity *activity, const json_t *record);
/* The call whose first record has that number, or NULL. */
struct activity_call *activity_find_call(const struct activity *activity, int64_t seq);
void activity_free(struct activity *activity);

/* The project that a start record names, or NULL. */
const char *activity_project(const json_t *start);
/* Whether `own_changes` and `changes` are all that it wrote; and `peers`, all that it sent. */
bool activity_knows_writes(const struct activity_call *call);
bool activity_knows_traffic(const struct activity_call *call);

/* docs/list.md has the fields. */
json_t *activity_call_to_json(const struct activity_call *call);
json_t *activity_to_json(const struct activity *activity);
