/* What a dependency's call needs in a jail that cannot serve one path in place of another. */
#pragma once

#include "call/call.h"
#include "jail/host.h"
#include "scripts/script_context.h"

/* For a call that is otherwise complete. It does nothing if the host has substitutes. */
void no_substitutes_fit(const struct script_context *context, const struct tree_package *package,
                        const struct jail_host *host, struct call *call);
