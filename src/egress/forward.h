/*
 * Plain HTTP by way of a proxy that refuses to tunnel to its port, as most do for all but 443. One request
 * crosses each connection, addressed to the granted host whatever the command wrote. It is the one
 * case in which a supervisor is given the proxy's login, since it rewrites the request.
 */
#pragma once

#include "egress/proxy.h"

struct forward {
    char *variable; /* that names the proxy */
    int refusal;    /* its answer to CONNECT */
    struct endpoint target;
    char *credentials;             /* a header line, or NULL */
    struct buffer request, answer; /* the heads, while they are incomplete */
    uint64_t body_left;
    bool asked;
    enum {
        FORWARD_AWAITING,
        FORWARD_PASSING,
        FORWARD_WITHHOLDING,
    } answering;
};

struct forward *forward_new(const struct proxy *proxy, int refusal, const struct endpoint *target);
/* Each takes the next bytes of one direction, and adds to `out` what is to be sent in their place. */
bool forward_request(struct forward *forward, const char *bytes, size_t length, struct buffer *out,
                     struct error *err);
bool forward_answer(struct forward *forward, const char *bytes, size_t length, struct buffer *out,
                    struct error *err);
void forward_free(struct forward **forward);
