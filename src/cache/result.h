/* What a run changed, in a form that suits any project: a list of changes, and the files' bytes in order. */
#pragma once

#include "cache/inputs.h"

/* Fills `result` from stage_seal's changes. Fails for a result that works only at this root. */
bool cache_result_describe(struct cache_context *context, const json_t *changes, struct cache_result *result,
                           struct error *err);
/* Looks at what is not `by_toolchain` for signs of the project's place. Fails if it holds the time of the
 * run. */
bool cache_result_examine(const struct cache_context *context, const struct cache_result *result,
                          time_t began, bool *placed, struct error *err);
/* Writes the bytes of the result's files. */
bool cache_result_write(const struct cache_context *context, const struct cache_result *result, int fd,
                        struct error *err);

/* Whether the bytes are exactly those that the result names. */
bool cache_result_is_whole(const struct cache_result *result, const char *bytes, size_t length);
/* Makes the same changes in a stage that is not deferred. The bytes must be whole. */
bool cache_result_apply(const struct cache_context *context, const struct cache_result *result,
                        const char *bytes, struct error *err);
