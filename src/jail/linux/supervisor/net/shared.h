/*
 * The internet sockets of a jail that shares the machine's network. They are real, and the command uses them
 * by itself. But it can neither make nor connect one: the kernel never gets to run those two calls.
 */
#pragma once

#include "base/strset.h"
#include "jail/linux/supervisor/net/held.h"
#include "jail/linux/supervisor/net/net.h"

struct net_shared {
    const struct gate *gate;
    struct event_log *log;
    struct held held;
    struct strset destinations; /* that were reported */
};

struct net_shared *net_shared_new(const struct gate *gate, struct event_log *log, uint64_t tag);
void net_shared_free(struct net_shared **shared);
/* A socket for the command, which the caller closes; or -1 with errno. */
int net_shared_open(struct net_shared *shared, int family, int type);
/* False, with no answer given, if the call is to make a socket or is about a unix socket's name. */
bool net_shared_handle(struct net *net, const struct notification *notification);
