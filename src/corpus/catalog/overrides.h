/* overrides.json: entries written by hand, each with its reason and evidence. */
#pragma once

#include "base/json.h"

#define OVERRIDES_FILE "overrides.json"

/* The checked overrides of a corpus, by package: {} if it has no such file. A fault is ERROR_INPUT. */
json_t *overrides_read(const char *corpus, struct error *err);
/* The catalog entry that an override stands for, marked "unverified" unless it says that it is verified. */
json_t *override_entry(const json_t *override);
