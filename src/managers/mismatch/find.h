/*
 * Packages whose install scripts are not those that the lockfile or the registry's manifest announces.
 * Nothing makes the two agree, and what people review is the announcement. docs/approvals.md has the rules.
 */
#pragma once

#include "managers/read/reading.h"

/* Sets each installed package's `mismatch`, and adds a warning for it. */
void mismatches_find(const struct reading *reading);
/* A new array of them all. */
json_t *mismatches_list(const struct tree *tree);
/* One of them in a sentence. The caller frees. */
char *mismatch_describe(const struct tree_package *package) __attribute__((returns_nonnull));
