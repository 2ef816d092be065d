/* Scripts off in the project's own settings, so that a plain install by anyone runs none. */
#pragma once

#include "managers/project.h"

/*
 * Edits the manager's settings, all of them or none, with a sentence in `report` for each file. `changed`
 * says whether any needed it.
 */
bool scripts_off_write(const struct project *project, struct strv *report, bool *changed, struct error *err);
/* Adds a sentence for each setting of the project's that lets a plain install run scripts all the same. */
void scripts_off_exceptions(const struct project *project, struct strv *warnings);
/* The commands that install and run the scripts unconfined, for where Stockade does not run. */
const char *scripts_off_bypass(const struct project *project);
