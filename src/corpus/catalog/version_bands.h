/* One package's MINIMUM records as a catalog entry's "default" and "versions". */
#pragma once

#include "corpus/records/results.h"

/* NULL if no record is a MINIMUM. */
json_t *version_bands_entry(const struct results *package);
