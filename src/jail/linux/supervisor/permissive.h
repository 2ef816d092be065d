/* What the supervisor lets through when the policy is off: see enum jail_policy. */
#pragma once

#include "jail/linux/supervisor/net/net.h"

/* Whether the jail that has these layers can do without its policy. */
bool permissive_applies(const struct jail_plan *plan, const struct jail_result *result);
/* Takes a socket call, unless it is one for the relay. */
bool permissive_socket_call(struct net *net, const struct notification *notification);
/* Whether the kernel may make a call that the jail otherwise answers with an error. */
bool permissive_permits(const struct jail_plan *plan, int call);
