/* All the cells of one measurement. Each list of needs is run once, and judged against the controls. */
#pragma once

#include "measure/cell.h"
#include "measure/derive_needs.h"
#include "measure/measure.h"

struct attempt {
    const char *role; /* its purpose: "control", "observed", "without", "state"... */
    bool is_control;
    struct needs needs;
    struct cell cell;
    bool pass;
    char *why; /* why it did not pass, or NULL */
};

/* Set the first six; the rest starts as zero. */
struct experiment {
    struct cell_setup setup;
    const struct tree_package *package;
    struct derive_context derive_context;
    const struct measure_hooks *hooks;
    const struct strv *telemetry; /* the hosts whose answer, by the fixtures, changes nothing */
    struct strv ignored;          /* see stable_effects_begin */

    struct attempt *attempts; /* the first is a control */
    size_t count;
    size_t last_control;
    struct stable_effects stable; /* set once the first control has passed */
    /*
     * The attempt that made the measurement void, or NULL: a control that failed, or a cell that timed out.
     */
    const struct attempt *voided_by;
};

#define auto_experiment AUTO(experiment_free)

/* If either of these two fails and `voided_by` is NULL, Stockade itself has failed. */
bool experiment_run_control(struct experiment *experiment, struct error *err);
/*
 * Finds or runs the attempt with these needs. The pointer is valid until the next attempt. NULL on failure.
 */
const struct attempt *experiment_try(struct experiment *experiment, const struct needs *needs,
                                     const char *role, struct error *err);
/* The record's "cells". */
json_t *experiment_cells(const struct experiment *experiment);
/* The record's "effects": {"own": COUNT, "elsewhere": COUNT, "paths": [the first of those elsewhere]} */
json_t *experiment_effects(const struct experiment *experiment);
void experiment_free(struct experiment *experiment);
