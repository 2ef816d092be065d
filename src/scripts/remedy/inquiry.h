/* Works out what a script missed, from the jail's clues. */
#pragma once

#include "call/call.h"
#include "call/outcome.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"

/* For a call that has ended, and those of its denials that are to be mended. Its code is read, and the home
 * looked at, only if a script has failed. */
void inquiry_hold(struct missed *missed, const struct script_context *context,
                  const struct tree_package *package, const struct call *call, const struct outcome *outcome,
                  const struct jail_events *denials);
