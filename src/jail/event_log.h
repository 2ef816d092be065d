/*
 * The supervisor's end of the channel of events. It sends each access once, and enforces what ends a command.
 */
#pragma once

#include "jail/plan.h"
#include "jail/result.h"

struct event_log {
    int channel;
    const struct jail_plan *plan;
    struct jail_events denials, uses; /* that were sent */
    struct jail_trace trace;          /* to be sent at the end */
    struct jail_clues clues;          /* the same */
    uint64_t names_made;
    bool hides_denials; /* to imitate a back end that cannot see them */
    bool stopped;       /* Stockade has been asked to end the command, which gets no more answers */
};

void event_log_denial(struct event_log *log, enum jail_action action, const char *target);
/* Takes back a denied connect. */
void event_log_withdraw(const struct event_log *log, const char *target);
void event_log_use(struct event_log *log, enum jail_action action, const char *target);
/* A write was refused, since the write log failed with that errno. */
void event_log_unlogged(const struct event_log *log, int code);
/* Counts a new file, directory or link against the plan's limit. */
void event_log_new_name(struct event_log *log);

/* Asks for a connection. Returns the channel on which the answer will come, or -1 with errno. */
int event_log_connect(const struct event_log *log, const struct endpoint *target);
/* `error` may be NULL. */
void event_log_connection_end(const struct event_log *log, uint64_t number, uint64_t sent, uint64_t received,
                              const char *error);

/* Sends the trace, the clues and the last event, and frees the log. */
void event_log_finish(struct event_log *log);
