/* Runs one tool's command in the jail, and builds the result that the model is sent. */
#pragma once

#include "agent/state.h"

/* `words` are from tool_call_read_arguments. NULL if the call was refused, or, as ERROR_UNRESOLVED, is
 * unconfirmed. */
json_t *tool_run(const struct agent *agent, const json_t *tool, json_t *words, struct error *err);
