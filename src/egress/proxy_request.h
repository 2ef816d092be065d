/*
 * Reads what a client sends to Stockade's own proxy (RFC 9112): CONNECT, or plain HTTP requests with absolute
 * URLs, each of which shows the token. How the bytes are divided between calls changes nothing.
 */
#pragma once

#include "egress/http.h"

/* The token is this user's password. */
#define PROXY_REQUEST_USER "stockade"

/* All from PROXY_REQUEST_TUNNEL on are final. */
enum proxy_request_event {
    PROXY_REQUEST_MORE,      /* the bytes are part of a head */
    PROXY_REQUEST_BODY,      /* the bytes are for the target, as they are */
    PROXY_REQUEST_PLAIN,     /* a head has ended, and `rewritten` is for the target */
    PROXY_REQUEST_TUNNEL,    /* what follows is the target's */
    PROXY_REQUEST_MALFORMED, /* it has the token and a target, and is what egress/http.h refuses */
    PROXY_REQUEST_UNAUTHORIZED,
    PROXY_REQUEST_UNSUPPORTED, /* it names no target */
};

/* {0} is the start of a connection. */
struct proxy_request {
    struct endpoint target;  /* with its port */
    struct buffer rewritten; /* the head as its host is to get it, with no header that was for the proxy */

    struct buffer head; /* while it is incomplete */
    struct http_reader framing;
};

/* Reads at least one byte and at most a line, or a part of a body. `used` is set to the count. */
enum proxy_request_event proxy_request_read(struct proxy_request *request, const char *token,
                                            const char *bytes, size_t length, size_t *used);
void proxy_request_free(struct proxy_request *request);
