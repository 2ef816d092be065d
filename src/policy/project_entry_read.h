/* Reading the entries for "." from a policy's file. See project_entry.h. */
#pragma once

#include "policy/policy.h"

/* Checks them, and keeps copies in the policy. */
bool project_entry_read(struct policy *policy, const json_t *file, struct error *err);
