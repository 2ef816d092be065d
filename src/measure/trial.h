/* All the cells of one measurement: it runs each grant once, and judges it against the controls. */
#pragma once

#include "measure/cell.h"
#include "measure/derive.h"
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
struct trial {
    struct bench bench;
    const struct tree_package *package;
    struct deriving deriving;
    const struct measure_hooks *hooks;
    struct strv ignored; /* see stable_begin */

    struct attempt *attempts; /* the first is a control */
    size_t count;
    size_t last_control;
    json_t *stable;
    /* Not NULL once something has made the measurement void: a control that failed, or a run out of time. */
    const struct attempt *spoiler;
};

#define auto_trial AUTO(trial_free)

/* False with no `spoiler` is the instrument's failure. That holds for the next too. */
bool trial_control(struct trial *trial, struct error *err);
/* Gives the attempt with these needs, which is valid until the next is made; or NULL. */
const struct attempt *trial_try(struct trial *trial, const struct strv *needs, const char *role,
                                struct error *err);
/* The record's "cells". */
json_t *trial_cells(const struct trial *trial);
/* The record's "effects": {"own": COUNT, "elsewhere": COUNT, "paths": [the first of those elsewhere]} */
json_t *trial_effects(const struct trial *trial);
void trial_free(struct trial *trial);
