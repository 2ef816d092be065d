/* A blocked release that a project holds, in words and in JSON. */
#pragma once

#include "managers/block/find.h"

/* Adds a line for each way by which it comes in, and then the ways out. `global` is for a tree outside a
 * project, which else is a tool's. */
void block_report_lines(const struct block_hit *hit, const struct project *project, bool global,
                        struct strv *lines);
/* "NAME@VERSION". The caller frees. */
char *block_report_label(const struct block_hit *hit) __attribute__((returns_nonnull));
json_t *block_report_json(const struct block_hit *hit, const struct project *project, bool global);
