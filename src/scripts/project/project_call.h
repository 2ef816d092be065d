/* Running a command under the project's profile: one of the project's own scripts, or that of `exec`. */
#pragma once

#include "call/invocation.h"
#include "call/outcome.h"
#include "policy/policy.h"
#include "scripts/project/project_profile.h"

/* What the commands of one run have in common. */
struct project_terms {
    const struct project *project;
    const struct user_dirs *user_dirs;
    const struct permit *permit;
    struct invocation *invocation;
    uint64_t seconds;                 /* 0 is no limit */
    const struct policy *user_policy; /* whose denials hold for an install in the jail; may be NULL */
    bool installing;                  /* the commands are install scripts */
};

/* {0} is that of a command that has not run. */
struct project_result {
    struct outcome outcome;
    struct strv withheld, filtered; /* the names of the variables that it did not get */
};

#define auto_project_result AUTO(project_result_free)

/*
 * `call` has its label, subject, steps, directory and streams, and the environment that it would have with no
 * jail. This adds the rest, and returns as call_run does.
 */
bool project_call_run(const struct project_terms *terms, struct call *call, struct project_result *result,
                      struct error *err);
void project_result_free(struct project_result *result);
