/* What a command in the foreground may open whatever the rules say: its terminals, and its own streams. */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

/* Returns a descriptor to hand over, a negated errno, or REPLY_NOT_OURS. */
int trap_terminals_open(const struct supervisor *supervisor, const struct notification *notification,
                        const struct resolved_path *resolved, int flags);
