/* The jail's network: the supervisor makes every socket, and decides where each may lead. */
#pragma once

#include "jail/event_log.h"
#include "jail/linux/supervisor/seccomp_notify.h"
#include "jail/proxy/server.h"

struct net;

#define auto_net AUTO(net_free)

/* Cheap: it makes no socket until the command does. Both pointers must outlive it. See tag.h for the tag. */
struct net *net_new(const struct jail_network *network, struct event_log *log, uint64_t tag);
/* Answers a socket call that filter_table.h traps, now or from a later net_work. It never blocks. */
void net_handle(struct net *net, const struct notification *notification);
/* A descriptor that polls readable when net_work has something to do, or -1. Asked before each poll. */
int net_descriptor(const struct net *net);
void net_work(struct net *net);
/* NULL, or the proxy, which is polled and worked apart from the rest. */
struct proxy_server *net_proxy(const struct net *net);
/* After the jail is dead: ends every connection, and reports how. */
void net_free(struct net **net);
