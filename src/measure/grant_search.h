/* Searches for the least grant, after a control has succeeded. docs/measure.md gives the steps. */
#pragma once

#include "measure/experiment.h"

/*
 * Sets the record's "verdict", and for MINIMUM its "state", "cost", "grant", "writePaths", "necessity" and
 * "ignore". False as for experiment_run_control.
 */
bool grant_search(struct experiment *experiment, json_t *record, struct error *err);
/* Sets the verdict to MINIMUM, and the fields that describe the grant for these needs. */
void grant_search_conclude(const struct needs *needs, json_t *record);
