/* One measurement, from the fetch to the verdict. It changes its process for good: see isolate.h. */
#pragma once

#include "call/invocation.h"
#include "measure/measure.h"
#include "measure/testbed.h"

struct measurement {
    const struct measure_request *request;
    const struct user_dirs *user_dirs; /* the operator's */
    struct testbed *testbed;
    struct invocation *invocation;
    json_t *record; /* it has "pkg", "version" and "provenance" */
};

/* A subprocess_task for a struct measurement. Its answer is the record, with a verdict, as JSON. */
void measurement_run(void *argument, struct buffer *answer);
