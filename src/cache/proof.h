/* Whether a result is known to be the same in another project: docs/cache.md has the rule. */
#pragma once

#include "cache/record.h"

/*
 * Fills in the proof of a run that was not all the toolchain's, given that of an entry with the same inputs,
 * or NULL. `placed` is set before. Fails, with the reason, if the result cannot be replayed yet.
 */
bool proof_from_runs(struct cache_proof *proof, const struct cache_proof *earlier,
                     const struct cache_result *result, const char *root, struct error *err);
/* Whether the result may be replayed at a root. */
bool proof_covers(const struct cache_proof *proof, const char *root);

/* Whether bytes may tell where the project is: they climb out of a directory, or name one above the root. */
bool proof_mentions_place(const char *bytes, size_t length, const char *root);
/* Whether they hold the date or the time of a moment, in a usual form. Two quick runs would agree on those.
 */
bool proof_mentions_time(const char *bytes, size_t length, time_t moment);
