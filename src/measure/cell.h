/* A cell: one run of a package's scripts in the testbed, under a grant or as a control. */
#pragma once

#include "call/run.h"
#include "measure/effects.h"
#include "measure/origins/stand_ins.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

#include <time.h>

/* What all the cells of a measurement share. Owns nothing. */
struct cell_setup {
    const struct testbed *testbed;
    const struct script_context *context;
    struct invocation *invocation;
    uint64_t seconds;            /* for each script; 0 is the jail's default */
    bool may_compile;            /* if false, a jailed run that starts a compiler is soon stopped */
    bool offline;                /* see connectivity_is_offline */
    struct stand_ins *stand_ins; /* NULL if the hosts are the real ones */
};

/* {0} is empty. */
struct cell {
    struct outcome outcome;
    struct effects effects;
    bool compiled;    /* the scripts ran a compiler or a build tool */
    json_t *requests; /* with stand-ins: see stand_ins_take_requests */
    time_t began, ended;
};

#define auto_cell AUTO(cell_free)

/*
 * Runs the scripts with the policy off, and keeps what they did. `home` gives them the testbed's home in
 * place of a private one. False if they did not run, or were interrupted.
 */
bool cell_run_in_place(const struct cell_setup *setup, const struct tree_package *package, bool home,
                       struct cell *cell, struct error *err);
/*
 * Runs the scripts in the real jail, or as a control if `permit` is NULL. Collects their effects, and undoes
 * them.
 */
bool cell_run(const struct cell_setup *setup, const struct tree_package *package, const struct permit *permit,
              struct cell *cell, struct error *err);
bool cell_succeeded(const struct cell *cell);
/* The end of the cell's output, passed through cell_portable_text. */
json_t *cell_log(const struct cell_setup *setup, const struct cell *cell);
/* The text as a JSON string, with names such as $project in place of this machine's paths. */
json_t *cell_portable_text(const struct cell_setup *setup, const char *text);
void cell_free(struct cell *cell);
