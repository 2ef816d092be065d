/* Running one tool's command on the road, and what the model is told of it. */
#pragma once

#include "agent/state.h"

/* `words` are from tool_call_read_arguments. NULL if the call was refused, or, as ERROR_UNRESOLVED, is
 * unconfirmed. */
json_t *tool_run(const struct agent *agent, const json_t *tool, json_t *words, struct error *err);
