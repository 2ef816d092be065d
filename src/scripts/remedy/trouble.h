/* What a remedy is worked out from: a package's scripts, or a command under the project's profile. */
#pragma once

#include "call/outcome.h"
#include "policy/permit.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"

struct job;

/* It owns nothing. */
struct trouble {
    const struct script_context *context;
    const struct tree_package *package; /* NULL for the project's own code */
    const struct permit *permit;
    const struct outcome *outcome;
    const struct jail_events *denials;    /* those of the outcome's that are to be mended */
    const struct jail_events *unexpected; /* those that nothing ignores */
    const struct missed *missed;
    const struct strv *caches; /* as in struct job, or NULL */
    bool failed;
    bool exited_well; /* it is an install script, and managed without what it was denied */
    bool dispensable; /* it failed, and the install may do without its scripts */
};

struct trouble trouble_of_job(const struct job *job);
/*
 * For a command under the profile that has failed: adds the withheld variables that it mentions, itself or in
 * a script of `manifest` that it names.
 */
void trouble_find_variables(struct missed *missed, const struct strv *withheld, const char *command,
                            const json_t *manifest);
