/*
 * The one path for untrusted code:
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
 * ERROR_UNRESOLVED, after which the invocation starts and publishes nothing more, in any thread; or any
 * other kind, for a call that was refused and changed no staged path (err->code is EINTR if an interrupt
 * ended its wait). Free the outcome in every case.
 * Threads may each run a call of the same invocation.
 */
bool call_run(struct invocation *invocation, const struct call *call, struct outcome *outcome,
              struct error *err);
