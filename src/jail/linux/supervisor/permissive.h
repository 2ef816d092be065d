/*
 * The socket calls of a jail whose policy is off: see enum jail_policy. Its filter lets other calls through.
 */
#pragma once

#include "jail/linux/supervisor/net/net.h"

/* Lets the kernel make the call, and returns true; unless it is a call for the relay. */
bool permissive_socket_call(struct net *net, const struct notification *notification);
