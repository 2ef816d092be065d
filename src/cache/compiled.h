/* Which of a run's changes the compiler toolchain made. Those are the same wherever its inputs are. */
#pragma once

#include "cache/record.h"
#include "jail/result.h"
#include "stage/write_log.h"

/*
 * Sets `by_toolchain` in each such change. Returns whether all are so, and no other program wrote a file on
 * the way, which a compiler may have read.
 */
bool compiled_mark(struct cache_result *result, const char *root, const struct write_log *log,
                   const struct jail_trace *trace);
/* Whether a file has the name of one that node-gyp and make leave for their own next run. */
bool compiled_is_byproduct(const char *path);
