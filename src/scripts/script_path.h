/* The commands that a dependency's script finds: real tools, the project's manager, and packages' bins. */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/* Sets the call's PATH and its links. */
void script_path_add(const struct script_context *context, const struct tree_package *package,
                     const struct permit *permit, struct call *call);
/* The part of that which links the packages' bins, in a tree that is not mapped. The call has its PATH. */
void script_path_link_bins(const struct script_context *context, const struct tree_package *package,
                           const struct permit *permit, struct call *call);
