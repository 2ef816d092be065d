/*
 * The one road that untrusted code takes:
 *
 *     prepare -> approve -> admit -> sign intent -> run in the jail -> confirm all dead
 *             -> seal the stage -> sign -> publish -> sign result
 */
#pragma once

#include "call/call.h"
#include "call/invocation.h"
#include "call/outcome.h"

/*
 * True when the call ran, or was skipped, and that is recorded: `outcome` says how it ended. False is either
 * ERROR_UNRESOLVED, after which the invocation starts and publishes nothing more, in any process; or any
 * other kind, for a call that was refused and changed no staged path (err->code is EINTR if an interrupt
 * ended its wait). Free the outcome in every case.
 *
 * The process has one thread and no children meanwhile: see jail_run.
 */
bool call_run(struct invocation *invocation, const struct call *call, struct outcome *outcome,
              struct error *err);

/*
 * Before a project's tree is read or changed: ends what crashed runs left alive, and settles their stages.
 * Returns {"settled": as in stage_recovery, "unresolved": [{"id", "calls": [labels]}]}, which tells of each
 * crash once. Cheap if there was none.
 */
json_t *call_recover(const char *project, const struct user_dirs *user_dirs, struct error *err);
