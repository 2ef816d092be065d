/*
 * An installer of git's hooks ends well when it cannot install them. Where its denial may go unseen, the
 * package's own description of itself has to tell.
 */
#pragma once

#include "call/call.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"

/* Adds the hooks, if the package is such an installer and its call could write none of them. */
void hooks_find_missed(struct missed *missed, const struct script_context *context,
                       const struct tree_package *package, const struct call *call);
