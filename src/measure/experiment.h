/* All the cells of one measurement: it runs each grant once, and judges it against the controls. */
#pragma once

#include "measure/cell.h"
#include "measure/derive_needs.h"
#include "measure/measure.h"

struct attempt {
    const char *role; /* why it was run: "control", "observed", "without", "state"... */
    bool is_control;
    struct strv needs;
    struct cell cell;
    bool pass;
    char *why; /* it did not pass */
};

/* Set the first five; the rest starts as zero. */
struct experiment {
    struct cell_setup setup;
    const struct tree_package *package;
    struct derive_context derive_context;
    const struct measure_hooks *hooks;
    struct strv ignored; /* see stable_effects_begin */

    struct attempt *attempts; /* the first is a control */
    size_t count;
    size_t last_control;
    json_t *stable;
    /* Not NULL once something has made the measurement void: a control that failed, or a run out of time. */
    const struct attempt *voided_by;
};

#define auto_experiment AUTO(experiment_free)

/* False with no `voided_by` is the instrument's failure. That holds for the next too. */
bool experiment_run_control(struct experiment *experiment, struct error *err);
/* Gives the attempt with these needs, which is valid until the next is made; or NULL. */
const struct attempt *experiment_try(struct experiment *experiment, const struct strv *needs,
                                     const char *role, struct error *err);
/* The record's "cells". */
json_t *experiment_cells(const struct experiment *experiment);
/* The record's "effects": {"own": COUNT, "elsewhere": COUNT, "paths": [the first of those elsewhere]} */
json_t *experiment_effects(const struct experiment *experiment);
void experiment_free(struct experiment *experiment);
