/* Egress by proxy, as a command is told of it: variables, and a preload for Node. */
#pragma once

#include "jail/plan.h"

/*
 * A back end calls this in Stockade's own process, for a command whose network is not shared, and before it
 * resolves the plan. It gives the plan's network that port of the loopback and a new token, writes the
 * preload in SCRATCH/jail, lets the plan read it, and adds to the environment. `scratch` is canonical.
 */
bool proxy_client_prepare(const char *scratch, uint16_t port, struct jail_plan *plan, struct strv *env,
                          struct error *err);
