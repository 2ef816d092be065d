/* Opens one connection to a granted host, directly or through the user's proxy, without ever blocking. */
#pragma once

#include "base/error.h"
#include "egress/forward.h"
#include "egress/gate.h"

#include <poll.h>

struct dial;

enum dial_progress {
    DIAL_WAITING,
    DIAL_CONNECTED,
    DIAL_FAILED, /* err->code is what connect should give. ERROR_REFUSED: the grant does not reach so far. */
};

/* Times are clock_ms values. The gate must outlive it. */
struct dial *dial_new(struct gate *gate, const struct endpoint *target, int64_t now);
/* Goes as far as it can. Call it at first, when dial_wait polls ready, and about once a second. */
enum dial_progress dial_step(struct dial *dial, int64_t now, struct error *err);
struct pollfd dial_wait(const struct dial *dial);
/* Once connected: the non-blocking socket, which the caller then owns. */
int dial_take(struct dial *dial);
/* Once connected: NULL if that socket leads to the host, else what speaks to the proxy. The caller frees. */
struct forward *dial_forward(const struct dial *dial);
void dial_free(struct dial **dial);
