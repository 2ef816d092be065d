/* One run of a package's scripts in the world, under a grant or as a control. */
#pragma once

#include "call/run.h"
#include "measure/testbed.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

#include <time.h>

/* What all the runs of a measurement share. It owns nothing. */
struct cell_setup {
    const struct testbed *testbed;
    const struct script_context *context;
    struct invocation *invocation;
    uint64_t seconds; /* for each script; 0 is the jail's default */
    bool may_compile; /* if not, a jailed run that starts to is stopped soon */
    bool offline;     /* see connectivity_is_offline */
};

/* {0} is empty. */
struct cell {
    struct outcome outcome;
    json_t *effects; /* see effects.h */
    bool compiled;   /* it ran a compiler or a build tool */
    time_t began, ended;
};

#define auto_cell AUTO(cell_free)

/*
 * Runs the scripts with the policy off, in place, and leaves what they did. `home` gives them the world's
 * home, and not a private one. False if they did not run, or were interrupted.
 */
bool cell_run_in_place(const struct cell_setup *setup, const struct tree_package *package, bool home,
                       struct cell *cell, struct error *err);
/* Runs them in the real jail, or for a NULL permit as a control; takes their effects, and undoes those. */
bool cell_run(const struct cell_setup *setup, const struct tree_package *package, const struct permit *permit,
              struct cell *cell, struct error *err);
bool cell_succeeded(const struct cell *cell);
/* Its output's end, with the machine's own paths left out, as a JSON string. */
json_t *cell_log(const struct cell_setup *setup, const struct cell *cell);
/* The same for any text. */
json_t *cell_portable_text(const struct cell_setup *setup, const char *text);
void cell_free(struct cell *cell);
