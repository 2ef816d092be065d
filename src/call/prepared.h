/* A call as it is shown, fingerprinted and signed; and how it ended, as that is signed. */
#pragma once

#include "call/call.h"
#include "call/invocation.h"
#include "call/outcome.h"
#include "call/settings.h"

/* The call's limits, where it has them; else the user's. */
struct share prepared_share(const struct invocation *invocation, const struct call *call);
/* `inputs` describes the snapshots, or is NULL. No secret is in it, but it changes when one does. */
json_t *prepared_call(const struct invocation *invocation, const struct call *call, json_t *inputs);
/* The fields of a result record. */
json_t *prepared_result(const struct invocation *invocation, const struct call *call,
                        const struct outcome *outcome);
/* A copy without the invocation's and the call's secrets. */
json_t *prepared_mask(const struct invocation *invocation, const struct call *call, const json_t *value);
