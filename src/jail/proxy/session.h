/* One client's connection to the proxy of jail/proxy/server.h. Times are clock_ms values. */
#pragma once

#include "egress/http_answer.h"
#include "egress/proxy_request.h"
#include "egress/relay.h"
#include "jail/event_log.h"

/* What all sessions of a server share. */
struct proxy_context {
    struct gate gate;
    struct event_log *log;
    const char *token;
};

enum proxy_phase {
    PROXY_READING, /* the first head */
    PROXY_DIALING,
    PROXY_RELAYING,
    PROXY_CLOSING, /* it has its last answer. To close with bytes unread could destroy that */
    PROXY_ENDED,
};

struct proxy_session {
    struct proxy_context *context;
    int client;
    enum proxy_phase phase;
    int64_t now, deadline; /* the latter while reading or closing */
    struct buffer reply;   /* of the proxy's own, still to be sent */

    struct proxy_request request;
    enum proxy_request_event waiting; /* what was read and is not yet acted on, or PROXY_REQUEST_MORE */
    struct http_answer answer;

    struct endpoint named, target; /* as the client wrote it, and as the gate knows it */
    int channel;                   /* while dialing: that of jail/connector.h. Else -1 */
    uint64_t number;
    struct relay *relay;
};

/* It owns the client's socket, which is non-blocking. */
struct proxy_session *proxy_session_new(struct proxy_context *context, int client, int64_t now);
/* Does a bounded amount of work, and may reach PROXY_ENDED. */
void proxy_session_step(struct proxy_session *session, int64_t now);
/* A side that is not to be polled has the descriptor -1. */
void proxy_session_wait(const struct proxy_session *session, struct pollfd sides[2]);
void proxy_session_free(struct proxy_session **session);
