/* One of the project's own scripts in an install or a build: announcing it, running it and reporting. */
#pragma once

#include "cli/build_own.h"
#include "scripts/project/project_scripts.h"

/* False unless it succeeded, or had no command. */
bool build_own_script_run(struct build_own *own, const struct project_script *script, struct error *err);
