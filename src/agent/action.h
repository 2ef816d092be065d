/* Running one tool's command on the road, and what the model is told of it. */
#pragma once

#include "agent/member.h"

/* `words` are from proposal_read. NULL if the call was refused, or, as ERROR_UNRESOLVED, is unconfirmed. */
json_t *action_run(const struct member *member, const json_t *tool, json_t *words, struct error *err);
