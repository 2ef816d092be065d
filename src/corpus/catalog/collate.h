/* Records and overrides in, a catalog out. The same input gives the same bytes, wherever its files lie. */
#pragma once

#include "corpus/records/results.h"

/* Passes over a result that has a fault, or whose name is no package's. `overrides` may be NULL. */
json_t *collate(const struct results *results, const json_t *overrides);
/* Whether an entry grants anything to any version on any system. */
bool collate_grants_something(const json_t *entry);
