/* What the supervisor saw, for the report. It is evidence: no decision rests on it. */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

/* Notes a permitted access, if the plan watches that path. */
void access_log_use(struct supervisor *supervisor, const struct resolved_path *resolved,
                    enum jail_action action);
/* Notes a denial, unless it is a routine probe. Returns the negated errno for it. */
int access_log_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                      enum jail_action action);
/* The same for a call that Landlock governs: the kernel is left to refuse it, where it says the same. */
int access_log_kernel_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                             enum jail_action action);
