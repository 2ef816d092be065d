/* Stockade's own HTTP requests, over libcurl. Only a helper program may call this: see mk/helpers.mk. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct client_request {
    const char *url;    /* http or https. Redirects are not followed */
    const char *json;   /* the body to POST, or NULL to GET */
    const char *bearer; /* a token, or NULL */
    long seconds;       /* for the whole exchange */
    size_t most_bytes;  /* of the answer's body */
    long *retry_after;  /* if not NULL, gets the seconds that the answer's Retry-After asks for, or 0 */
};

/*
 * True for any whole answer, whatever its status. An interrupt ends it within a second. No message has the
 * token, or the URL's credentials. err->code is ENOTCONN if no byte of the request was sent.
 */
bool client_send(const struct client_request *request, long *status, struct buffer *body, struct error *err);
