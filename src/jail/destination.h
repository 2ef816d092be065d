/* What a supervisor reports when a command names a host. Both kinds of egress go by it. */
#pragma once

#include "egress/screen.h"
#include "jail/event_log.h"

/* Reports the use or the denial of a name. False if it gets no address, not even one that leads nowhere. */
bool destination_resolve(struct gate *gate, struct event_log *log, const char *name, struct address *address);
/* If the address is one that a denied name got, reports what the connect adds to that denial. */
bool destination_is_denied_name(struct gate *gate, struct event_log *log, const struct address *address,
                                uint16_t port);
/* Reports a denied connect. `scheme` is "" if a grant would allow it. */
void destination_deny(struct event_log *log, const char *scheme, const struct endpoint *target);
/* The same for a relay that gave RELAY_REFUSED, with that error. */
void destination_deny_site(struct event_log *log, const struct screen *screen, const struct error *err);
