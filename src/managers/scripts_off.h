/* Turns scripts off in the project's own settings, so that a plain install by anyone runs none. */
#pragma once

#include "managers/project.h"

/*
 * Edits the manager's settings files, all or none, and adds a sentence to `report` for each. `changed` says
 * whether any file needed the edit.
 */
bool scripts_off_write(const struct project *project, struct strv *report, bool *changed, struct error *err);
