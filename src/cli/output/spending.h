/* A run's budget in words. */
#pragma once

#include "base/json.h"

/* "12 of 500 tokens used", and what is uncertain. The caller frees. */
char *spending_text(const json_t *scopes);
/* One line, for the root of `scopes`, which are as budget_to_json gives them. */
void spending_say(const char *prefix, const char *id, const json_t *scopes);
