/* A grant's "$workspace/" paths: what a tool that works on the project finds in its root and each workspace.
 */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/* Adds the rules, the masked copies of dotenv files, and with a grant of one the user's masked variables. */
void workspace_reads_grant(const struct script_context *context, const struct permit *permit,
                           struct call *call);
