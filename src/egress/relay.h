/* Moves one connection's bytes between the command and its host, in fixed memory and without blocking. */
#pragma once

#include "egress/forward.h"
#include "egress/screen.h"

#include <poll.h>

enum relay_progress {
    RELAY_WAITING,
    RELAY_ENDED,
    RELAY_BROKEN,  /* by the host or the proxy, or by idleness */
    RELAY_REFUSED, /* by the screen */
};

/* One direction. Of its bytes, [start, cleared) may be sent, and [cleared, end) are held by the screen. */
struct relay_flow {
    int from, to;
    char *bytes;
    size_t size, start, cleared, end;
    uint64_t count; /* delivered */
    bool ended;
};

/* Stands between a relay and the command. {0} is none. */
struct relay_tap {
    ssize_t (*receive)(void *context, char *bytes,
                       size_t room); /* in place of recv on the command's socket */
    void (*observe)(void *context, const char *bytes, size_t length); /* all that is to be sent there */
    void *context;
};

struct relay {
    struct relay_flow up, down;
    struct screen screen;
    struct forward *forward; /* the caller may give it one before the first step; it then owns that */
    struct relay_tap tap;    /* the same */
    int64_t deadline;
};

/* Both sockets are non-blocking. It borrows `inner`, the command's, and owns `outer`. Times are clock_ms. */
struct relay *relay_new(int inner, int outer, const struct gate *gate, const struct endpoint *target,
                        int64_t now);
/* Does a bounded amount of work. Call it when either of relay_wait polls ready, and about once a second. */
enum relay_progress relay_step(struct relay *relay, int64_t now, struct error *err);
/* A side with no events is not to be polled. */
void relay_wait(const struct relay *relay, struct pollfd sides[2]);
/* Whether it has sent all that it may. */
bool relay_is_drained(const struct relay *relay);
void relay_free(struct relay **relay);
/* Whether a socket can carry nothing more in either direction. */
bool relay_is_hung_up(int fd);
