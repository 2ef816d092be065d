/* A dependency and a permit, turned into the call that runs its install scripts. */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/*
 * Fills an empty call: a step for each of the package's scripts, the manager's environment, PATH, and the
 * rules, hosts and staged paths of the base profile and the permit. It starts nothing and changes no file.
 * The marker, the limits and the hooks are the caller's to add. Free the call in every case.
 */
bool script_call(const struct script_context *context, const struct tree_package *package,
                 const struct permit *permit, struct call *call, struct error *err);
/* Adds a step for one more of the package's scripts, unless `script` is NULL. */
void script_call_add_step(const struct script_context *context, const char *event, const char *script,
                          struct call *call);
