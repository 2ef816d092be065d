/* Which part of the supervisor answers each trapped call. */
#pragma once

#include "jail/linux/supervisor/net/net.h"
#include "jail/linux/supervisor/supervisor.h"

void dispatch_call(struct supervisor *supervisor, struct net *net, const struct notification *notification);
