/* Which part of the supervisor answers each trapped call. */
#pragma once

#include "jail/broker.h"
#include "jail/net.h"

void dispatch_call(struct broker *broker, struct net *net, const struct notice *notice);
