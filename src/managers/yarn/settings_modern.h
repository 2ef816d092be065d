/* The settings of Yarn 3 and 4 that decide where things are on the disk. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Fails on a layout that Stockade cannot build in. `mapped` is whether Yarn would use Plug'n'Play. */
bool settings_modern_check(const char *root, bool *mapped, struct error *err);
/* Adds the absolute paths of Yarn's global folder, and those that settings give its program, plugins, caches
 * and record of builds. */
void settings_modern_list_files(const char *root, struct strv *paths);
