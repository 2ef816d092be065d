/* Scripts off in the project's own settings, so that a plain install by anyone runs none. */
#pragma once

#include "managers/project.h"

/*
 * Edits the manager's settings, all of them or none, with a sentence in `report` for each file. `changed`
 * says whether any needed it.
 */
bool scripts_off_write(const struct project *project, struct strv *report, bool *changed, struct error *err);
