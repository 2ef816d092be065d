/* The user's past runs: reading, reconciling and pruning them. */
#pragma once

#include "journal/audit.h"
#include "os/user_dirs.h"

/*
 * {"id", "project", "state", "command", "started", "exit", "calls", "unresolved": [labels], "problem"}, and
 * an agent's "budget". The state is a run_state's name, "running" or "damaged". It checks no signature.
 * `visit` may be NULL.
 */
json_t *runs_summary(const struct user_dirs *user_dirs, const char *id, audit_visitor *visit, void *context,
                     struct error *err);
/* The summaries of all, oldest first. */
json_t *runs_list(const struct user_dirs *user_dirs, struct error *err);
/* Ends an unresolved run with the operator's signed statement. `key` is the one that signed the run. */
bool runs_reconcile(const struct user_dirs *user_dirs, const char *id, const char *statement,
                    const struct key *key, struct error *err);
/*
 * Removes the runs that ended more than `days` ago, and adds their ids; then the inventories that no run
 * names. An id that was chosen stays used.
 */
bool runs_prune(const struct user_dirs *user_dirs, uint64_t days, struct strv *pruned, struct error *err);
