/* Whether a package's scripts run, and what they may do. */
#pragma once

#include "policy/catalog.h"
#include "policy/expected.h"
#include "policy/identity.h"
#include "policy/permit.h"
#include "policy/policy.h"

/* What became of the catalog's entry. */
enum catalog_use {
    CATALOG_NO_ENTRY,
    CATALOG_APPLIED,
    CATALOG_NOT_REGISTRY,
    CATALOG_OTHER_INTEGRITY,
    CATALOG_OTHER_COMMANDS,
    CATALOG_DOUBTED_DEPENDENCY,
    CATALOG_DENIED, /* by a policy */
};

struct decision {
    bool skip;            /* a policy denies its scripts; the permit is then empty */
    bool blocked;         /* it does so by a block, which keeps the package out of any install */
    bool relays;          /* its scripts only start the project's postinstall, which is run in their place */
    struct permit permit; /* what to build the jail from */
    struct expected expected; /* what the catalog and the policies ignore of its denials */
    struct strv
        notices; /* for the user: whole sentences that name the package. They may hold hostile bytes. */
    const char *info_notice; /* the item of `notices` that is not a warning, or NULL */
    /* A sentence on what it lacks of the catalog's grant for an ordinary reason, or NULL. It is no notice
     * yet. */
    char *remark;

    /* Where the permit came from. */
    enum catalog_use catalog_use;
    char *band;                /* "default" or "<1.2.3"; NULL with CATALOG_NO_ENTRY */
    struct grant from_catalog; /* after the identity rules */
    struct permit from_project, from_user;
    char *denied_by;          /* the name of the policy that denies its scripts or its entry, or NULL */
    char *renewal;            /* if a policy's grant was for another release: the command that renews it */
    bool listed;              /* the entry's `measured` has this very version */
    bool measured;            /* and a completed run backs the entry */
    char *unverified;         /* if the whole entry is marked as not verified: why. Else NULL */
    json_t *unverified_hosts; /* {HOST: why}, for the hosts of its grant that are marked so; or NULL */
};

#define auto_decision AUTO(decision_free)

#define DECIDE_RELAY_REASON "it only starts the project's postinstall, which Stockade runs itself"

void decide(const struct catalog *catalog, const struct policy *policy, const struct identity *identity,
            enum grant_os os, struct decision *decision);
/* Adds what the project's policy and the user's grant the package. */
void decide_project(const struct policy *policy, const struct identity *identity, enum grant_os os,
                    struct permit *permit);
/* Makes the remark its `info_notice`: for a user who asks, or whose script was denied something or failed. */
void decision_add_remark(struct decision *decision);
void decision_free(struct decision *decision);
/* "none", "denied", or those of "catalog", "project" and "user" that apply, joined by "+". */
const char *decision_source(const struct decision *decision);

/* How messages name all that runs under the project's profile. */
#define DECIDE_PROFILE_LABEL "the project's own code"

/* What the policies say of ".". */
struct profile_decision {
    /* The name of the policy that takes the project's own scripts out of the jail, or NULL. It borrows that.
     */
    const char *unconfined_by;
    struct permit permit; /* what they add to the project's profile */
    struct permit from_project, from_user;
    struct expected expected;
    struct strv notices; /* what stockade.json hands over of the user's own */
};

#define auto_profile_decision AUTO(profile_decision_free)

void decide_profile(const struct policy *policy, enum grant_os os, struct profile_decision *decision);
void profile_decision_free(struct profile_decision *decision);
