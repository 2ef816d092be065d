/*
 * The entry for ".": what a policy adds to the project's profile. It is {"unconfined", "grant", "ignore",
 * "notes"}. In the user's policy it is the one under the root that the policy was loaded for.
 */
#pragma once

#include "policy/policy.h"

/* NULL if there is none. */
const json_t *project_entry_find(const struct policy *policy);

/* What one `allow .` names. */
struct project_change {
    struct grant grant;
    bool unconfined;
};

/* This fails only for a root that JSON cannot hold. */
bool project_entry_allow(struct policy *policy, const struct project_change *change, struct error *err);
/* Takes out what the change names; or, if that is NULL, the whole entry. */
void project_entry_revoke(struct policy *policy, const struct project_change *change);
/* Replaces its `ignore` object, whose reference it takes; NULL removes that. Fails as project_entry_allow
 * does. */
bool project_entry_set_ignored(struct policy *policy, json_t *ignored, struct error *err);
