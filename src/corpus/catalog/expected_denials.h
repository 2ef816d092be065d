/* An entry's "ignore", from the records of its package. */
#pragma once

#include "corpus/records/results.h"

/*
 * Adds what some record did without, at any version and on any system, unless a record needs it or `entry`
 * grants it. So a release that does not get part of a grant still reports the lack of it. `entry` may be
 * NULL.
 */
void expected_denials_collate(const struct results *package, const json_t *entry, struct expected *expected);
