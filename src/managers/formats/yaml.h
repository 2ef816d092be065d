/* YAML as JSON values, over libyaml. */
#pragma once

#include "base/json.h"

/*
 * The last document, which must be a mapping; no document gives an empty one. A scalar is a string, but for a
 * plain true, false or null. Every failure is ERROR_INPUT, and says "NAME:LINE:COLUMN: cause".
 */
json_t *yaml_parse(const char *name, const char *bytes, size_t length, struct error *err);
/* The same for a lockfile of pnpm's or Yarn's, less each entry's dependencies. */
json_t *yaml_parse_entries(const char *name, const char *bytes, size_t length, struct error *err);
/* For settings: no file gives an empty mapping. */
json_t *yaml_read_settings(const char *dir, const char *name, struct error *err);
