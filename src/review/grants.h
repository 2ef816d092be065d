/* A locked release's grant, before and after. */
#pragma once

#include "review/compare.h"
#include "review/terms.h"

/* Start from {0}. */
struct grant_difference {
    struct terms gained;
    struct terms renewed;     /* what the policy now gives this release, and gave the one before */
    struct terms named_hosts; /* those of `renewed` that the policy did not name before */
    struct terms lapsed;      /* of the policy's grant */
    struct terms withheld;    /* of the catalog's */
    bool plainly_renewable;   /* `allow NAME` alone renews what has lapsed */
};

#define auto_grant_difference AUTO(grant_difference_free)

/*
 * The commands in each release's identity decide the catalog's part, which is left out unless `has_scripts`.
 * Unless `ran`, nothing counts as given before: all that the release gets is gained.
 */
void grants_compare(const struct comparison *comparison, const struct release *release, bool has_scripts,
                    bool ran, struct grant_difference *difference);
/* Adds the changes for all of it. */
void grants_tell(struct changes *changes, const struct release *release,
                 const struct grant_difference *difference);
/* Adds what a policy gives every release of a name. */
void grants_add_any_version(struct terms *terms, const struct policy *policy, const char *name);
/* Whether an allowance of a side's policy is for a release that the side has locked. */
bool grants_is_in_use(const struct side *side, const char *name, const struct policy_allowance *allowance);
void grant_difference_free(struct grant_difference *difference);
