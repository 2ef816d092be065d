/* What the throw-away project and home hold before the fetch. docs/measure.md has the format. */
#pragma once

#include "base/json.h"

/*
 * The built-in fixtures for a package and then the one in `file` (may be NULL), merged:
 * {"names": [...], "ignore": [...], "telemetry": [...], "unpin": [...], "manifest", "files", "home",
 * "variables", "origins"}. A fault in the file is ERROR_INPUT.
 */
json_t *fixture_load(const char *package, const char *file, struct error *err);
/* Writes a fixture's "files" or "home" into a directory. */
bool fixture_write(json_t *files, const char *dir, struct error *err);
