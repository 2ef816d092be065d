/* The jail's network: the supervisor makes every socket, and decides where each may lead. */
#pragma once

#include "jail/linux/supervisor/seccomp_notify.h"
#include "jail/plan.h"
#include "jail/result.h"

struct net;

#define auto_net AUTO(net_free)

/* Adds what a resolver and a TLS client read. The jail calls it on its own copy of the plan. */
void net_add_rules(struct jail_plan *plan);

/* Cheap: it starts nothing until the first socket. Both arguments must outlive it. */
struct net *net_new(const struct jail_network *network, struct jail_result *result);
/* Answers a socket call that filter_table.h traps, now or from a later net_work. It never blocks. */
void net_handle(struct net *net, const struct notification *notification);
/* A descriptor that polls readable when net_work has something to do, or -1. Asked before each poll. */
int net_descriptor(const struct net *net);
void net_work(struct net *net);
/* After the jail is dead: ends all that it started, and completes the result. */
void net_free(struct net **net);
