/* The programs that a script looked for and did not find. */
#pragma once

#include "call/call.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"

/* Unless it has `failed`, only other packages' commands are added, and only those that its output complains
 * of. */
void programs_find_missed(struct missed *missed, const struct script_context *context,
                          const struct tree_package *package, const struct call *call,
                          const struct jail_result *result, bool failed);
