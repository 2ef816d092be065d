/* What the user does at a bound area's real path, while the script works on its copy. */
#pragma once

#include "stage/live.h"

/*
 * Carries the user's edits over to the copy, so that publishing keeps them. Where the script has changed the
 * same entry, the user's is saved instead. `merged` says whether there were any.
 */
bool merge_edits(const struct txn *txn, const struct area *area, const struct live_area *live, bool *merged,
                 struct error *err);
