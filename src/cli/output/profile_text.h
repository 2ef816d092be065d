/* The project's profile in words, and what the policies add to it. */
#pragma once

#include "policy/policy.h"

void profile_text_say(const char *root);
void profile_text_say_added(const struct policy *policy, enum grant_os os);
/* All of it, as `explain --json` gives it. */
json_t *profile_text_to_json(const char *root, const struct policy *policy, enum grant_os os);
