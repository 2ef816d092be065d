/* The user's HTTP proxy: which one a connection goes through, and the CONNECT exchange with it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"
#include "egress/endpoint.h"

struct proxy {
    const char *variable; /* that names it; NULL for a direct connection */
    struct endpoint endpoint;
    char *credentials; /* a header line, or NULL */
    struct buffer request;
};

/*
 * Chooses from this process's environment, and then from `settings`: more NAME=VALUE, or NULL. No message
 * holds a variable's value, which may have a password.
 */
bool proxy_choose(const struct strv *settings, const struct endpoint *target, struct proxy *proxy,
                  struct error *err);
void proxy_free(struct proxy *proxy);
/* Whether a NO_PROXY list covers the target. */
bool proxy_is_bypassed(const char *list, const struct endpoint *target);
/* The status of an answer to CONNECT: 0 while its head is incomplete, -1 if it is not HTTP or too long. */
int proxy_read_answer(const char *bytes, size_t length, size_t *head_length);
/* Sets the error for a status that is no success, and returns false. */
bool proxy_explain(int status, struct error *err);
