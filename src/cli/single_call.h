/* The end of a run that is one command of the user's, as `run` and `exec` share it. */
#pragma once

#include "call/invocation.h"
#include "call/outcome.h"

/* The exit code for a failure of Stockade's own. */
enum {
    SINGLE_CALL_FAILURE = 125
};

/*
 * `ran` and `err` are from call_run. Says what the jail could not see or reach, and closes the run. Gives the
 * command's own status, or -1 with an error.
 */
int single_call_end(struct invocation *invocation, bool ran, const struct outcome *outcome,
                    struct error *err);
