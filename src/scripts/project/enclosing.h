/*
 * What a Stockade that starts under the project's profile learns from the one that made the jail. The
 * supervisor serves it as a file, so it outlasts a cleared environment, and no script can change it. A jail
 * without substitutes has it in the call's directory of PATH.
 */
#pragma once

#include "call/call.h"
#include "jail/host.h"
#include "policy/policy.h"

/* {0} is empty. */
struct enclosing {
    char *project; /* the root */
    char *tier;
    char *temporary;      /* the jail's TMPDIR */
    bool installing;      /* the jail is that of one of the project's install scripts, and not of `exec` */
    char *policy_name;    /* of the user's policy */
    json_t *restrictions; /* what that denies and blocks, in its format */
};

#define auto_enclosing AUTO(enclosing_free)

/* `user` is the user's policy, or NULL. */
void enclosing_offer(struct call *call, const char *project, const struct jail_host *host, bool installing,
                     const struct policy *user);
/* Only for a process that is in a jail. ERROR_REFUSED if that is not one of the project's profile. */
bool enclosing_read(struct enclosing *enclosing, struct error *err);
/* As policy_load_all. Of the user's policy there are only the denials and blocks. */
bool enclosing_load_policy(const struct enclosing *enclosing, const char *root, struct policy *policy,
                           struct error *err);
void enclosing_free(struct enclosing *enclosing);
