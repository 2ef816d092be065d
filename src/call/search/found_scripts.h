/* What became of a found package's scripts: by its calls, or else by the run's plan. */
#pragma once

#include "call/search/found_run.h"

struct found_plan {
    const json_t *groups; /* the `scripts` of a note, or NULL */
    bool expected;        /* the run is of a Stockade that writes one */
    bool damaged;         /* the journal could not be read to its end */
};

/* A call's text is masked where some variable's value was a part of it. Only its two ends are compared. */
bool found_may_be(const char *recorded, const char *text);
/* Sets `scripts` and `reason` of each package. */
void found_scripts_judge(struct found_run *run, const struct found_plan *plan);
