/* Building the part of a manager's global directory that a typed command is about. */
#pragma once

#include "cli/shim/global/bins.h"
#include "cli/shim/shim.h"
#include "managers/block/inputs.h"
#include "managers/global/places.h"

struct global_build {
    const struct shim_call *call;
    const struct strv *env; /* for the manager, where Stockade starts it */
    struct global_request request;
    json_t *npm_record;                 /* under npm, which links the commands afterwards by itself */
    struct global_bins *bins;           /* under the others */
    const struct global_places *places; /* likewise */
    struct block_inputs inputs;         /* from before the manager ran, for the first tree to take */
    size_t found;                       /* grows by the packages whose scripts were due, or had run */
};

/* Opens a global directory with the user's flags. */
bool global_build_open(const struct shim_call *call, const char *dir, struct project *project,
                       struct error *err);
/* Gives the exit code, or -1 with an error. */
int global_build_run(struct global_build *build, struct project *project, struct error *err);
