/*
 * What a run changed, in a form that suits any project: a list of {"path", "type", "mode", "target", "size",
 * "sha256", "rooted"}, and the files' bytes one after another. A path with no type is removed.
 */
#pragma once

#include "cache/inputs.h"
#include "os/mapping.h"

/* From stage_seal's changes. It fails for a result that works only at this root. */
json_t *cache_result_describe(struct cache_context *context, const json_t *changes, struct error *err);
/* Writes the bytes that go with the list. */
bool cache_result_write(const struct cache_context *context, const json_t *list, int fd, struct error *err);

/* Whether the bytes are exactly those that the list names. */
bool cache_result_is_whole(const json_t *list, const char *bytes, size_t length);
/* Makes the same changes in a stage that is not deferred. The bytes are whole. */
bool cache_result_apply(const struct cache_context *context, const json_t *list, const char *bytes,
                        struct error *err);
