/* What a command would make of the lockfile. The manager resolves, and fetches no package that is locked. */
#pragma once

#include "managers/block/find.h"
#include "managers/fetch.h"

struct block_trial {
    struct project *project;
    const struct user_dirs *user_dirs;
    const struct fetch_request *request;
    const struct policy *policy;
};

/* Whether the command may change the lockfile, and can be tried. */
bool block_trial_is_possible(const struct project *project, const struct fetch_request *request);
/*
 * Adds the blocked releases that the lockfile would then hold, and leaves the project's files as they were.
 * `output` gets the manager's. Hold the project's lock.
 */
bool block_trial_run(const struct block_trial *trial, struct block_findings *findings, struct buffer *output,
                     struct error *err);
