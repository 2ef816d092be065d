/* One package's MINIMUM records as a catalog entry's "default" and "versions". */
#pragma once

#include "corpus/results.h"

/* NULL if no record is a MINIMUM. */
json_t *bands_entry(const struct results *package);
