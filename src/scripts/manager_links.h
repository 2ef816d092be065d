/* The commands with which a script calls the project's manager, wherever that is installed. */
#pragma once

#include "call/call.h"
#include "scripts/script_context.h"

/* Adds to the call's wrappers, links and link_variables. A script that is not jailed finds the manager in
 * PATH. */
void manager_links_add(const struct script_context *context, bool jailed, struct call *call);
