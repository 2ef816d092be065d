/*
 * Checks what a command sends to a granted host. One address often serves many sites, and the client picks
 * one by TLS's server name or HTTP's Host header: that site must be granted too.
 */
#pragma once

#include "base/error.h"
#include "egress/gate.h"
#include "egress/http.h"

enum screen_verdict {
    SCREEN_PASS,
    SCREEN_HOLD, /* send nothing yet, and show these bytes again with those that follow */
    SCREEN_REFUSE,
};

struct screen {
    const struct gate *gate;
    struct endpoint target;
    struct endpoint refused; /* after SCREEN_REFUSE: what the user would have to allow */
    enum {
        SCREEN_AT_START,
        SCREEN_IN_HTTP,
        SCREEN_OPEN,
    } state;
    struct http_reader http;
};

void screen_init(struct screen *screen, const struct gate *gate, const struct endpoint *target);
/* Looks at the next bytes, of which there is at least one. A refusal is ERROR_REFUSED if a grant can help. */
enum screen_verdict screen_check(struct screen *screen, const char *bytes, size_t length, struct error *err);
/* Sets the error with which it refuses HTTP_MALFORMED, and returns false. */
bool screen_say_malformed(struct error *err);
void screen_free(struct screen *screen);
