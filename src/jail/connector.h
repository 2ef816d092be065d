/*
 * Opens a command's connections, in Stockade's own process. A supervisor can make no socket: it asks for a
 * host and port, and gets one that is connected. So the grant is checked, and each connection is recorded,
 * outside the supervisor, which does not learn the proxy's password either (but see egress/forward.h).
 */
#pragma once

#include "egress/dial.h"
#include "egress/limits.h"
#include "jail/plan.h"
#include "jail/result.h"
#include "os/clock.h"

/* A connection that is being opened, or handed over. */
struct connector_attempt {
    struct dial *dial;
    int channel;   /* for the answer. The supervisor closes it to give up, or once it has the answer */
    int socket;    /* -1, or the one in the answer, which os/channel.h says to keep */
    size_t number; /* in the result's connections */
};

struct connector {
    struct gate gate;
    struct jail_result *result;
    struct connector_attempt attempts[EGRESS_MOST_SOCKETS];
    size_t attempt_count;
    struct stopwatch stopwatch; /* for the attempts' time limits */
};

enum {
    CONNECTOR_DESCRIPTORS = 2 * EGRESS_MOST_SOCKETS
};

void connector_init(struct connector *connector, const struct jail_network *network,
                    struct jail_result *result);
/* Gives up the attempts that are left. */
void connector_free(struct connector *connector);

/* Starts an attempt, and takes the channel. False if the target is not granted, or there is no channel. */
bool connector_open(struct connector *connector, const char *target, int *channel);
/* Records how a connection ended. `error` may be NULL. False unless the connection is open. */
bool connector_close(struct connector *connector, uint64_t number, uint64_t sent, uint64_t received,
                     const char *error);

/* Fills in what to poll, and returns how many. Call connector_work after each poll, and each tick. */
size_t connector_watch(const struct connector *connector, struct pollfd watched[CONNECTOR_DESCRIPTORS]);
void connector_work(struct connector *connector);

/* The answer, as a supervisor receives it. */
struct connector_answer {
    int code; /* 0, or the errno for the command's connect */
    uint64_t number;
    int socket;
    struct forward *forward; /* or NULL */
};

/* False if there is no answer yet. The caller owns the socket and the forward. */
bool connector_receive_answer(int channel, const struct endpoint *target, struct connector_answer *answer);
