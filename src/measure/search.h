/* From a control that succeeded to the least grant. docs/measure.md gives the steps. */
#pragma once

#include "measure/trial.h"

/*
 * Sets the record's "verdict", and for MINIMUM its "state", "cost", "grant", "writePaths" and "necessity".
 * False as for trial_control.
 */
bool search_least(struct trial *trial, json_t *record, struct error *err);
/* Sets the verdict and those fields that say a grant. */
void search_conclude(const struct strv *needs, json_t *record);
