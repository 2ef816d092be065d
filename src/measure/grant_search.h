/* From a control that succeeded to the least grant. docs/measure.md gives the steps. */
#pragma once

#include "measure/experiment.h"

/*
 * Sets the record's "verdict", and for MINIMUM its "state", "cost", "grant", "writePaths" and "necessity".
 * False as for experiment_run_control.
 */
bool grant_search(struct experiment *experiment, json_t *record, struct error *err);
/* Sets the verdict and those fields that say a grant. */
void grant_search_conclude(const struct needs *needs, json_t *record);
