/* What the supervisor saw, for the report. It is evidence: no decision rests on it. */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

/* Notes a permitted access, if the plan watches or logs that path. */
void access_log_use(struct supervisor *supervisor, const struct resolved_path *resolved,
                    enum jail_action action);
/* For a traced plan: notes which program writes a file's bytes; or the earlier path of a linked or renamed
 * entry. */
void access_log_writer(struct supervisor *supervisor, const struct notification *notification,
                       const struct resolved_path *resolved);
void access_log_move(struct supervisor *supervisor, const struct resolved_path *from,
                     const struct resolved_path *to, bool renamed);
/* Notes a denial, unless it is a routine probe. Returns the negated errno for it. */
int access_log_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                      enum jail_action action);
/* The same for a call that Landlock governs: the kernel is left to refuse it, where it says the same. */
int access_log_kernel_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                             enum jail_action action);
