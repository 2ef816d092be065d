/* The commands that a dependency's script finds: real tools, the project's manager, and packages' bins. */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/* Sets the call's PATH and its links. */
void script_path_add(const struct script_context *context, const struct tree_package *package,
                     const struct permit *permit, struct call *call);
