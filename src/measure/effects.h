/*
 * What a run left in the world: {PATH: {"change": "added"|"changed"|"removed", "mode", "size", "hash",
 * "words"}}, with absolute paths as a script sees them. An added directory's path ends in "/", and is there
 * only if it is empty. "words" is the set of a small text's words that have no digit.
 */
#pragma once

#include "base/json.h"
#include "jail/result.h"
#include "measure/testbed.h"

#include <time.h>

/* Makes the world as it is now the one that every run starts from. */
bool effects_begin(const struct testbed *testbed, struct error *err);
/* Call it before a run. Whatever is changed afterwards is stamped with this time or a later one. */
struct timespec effects_now(void);
/* Gives the effects of the run that began then, and undoes them. `uses` are those of a bare run. */
json_t *effects_collect(const struct testbed *testbed, struct timespec began, const struct jail_events *uses,
                        struct error *err);
