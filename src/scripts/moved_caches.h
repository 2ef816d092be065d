/*
 * Variables with which the user moves a cache: XDG_CACHE_HOME, and a tool's own, such as TOOL_CACHE_DIR. A
 * package will look for its download where they point, so its script gets them, and a grant of the usual
 * place holds there too.
 */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/* For a call that is otherwise complete. */
void moved_caches_add(const struct script_context *context, const struct tree_package *package,
                      const struct permit *permit, struct call *call);
