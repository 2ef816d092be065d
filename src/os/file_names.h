/* Which names are one file on this system. Whatever returns `char *` returns memory that the caller frees. */
#pragma once

#include <stdbool.h>

/* The name or path as it is where case counts, and else as base/fold.h folds it. */
char *file_names_key(const char *name) __attribute__((returns_nonnull));
bool file_names_equal(const char *a, const char *b);
/* DIR/REST, with each component of REST that is there spelled as its directory has it. No link is resolved.
 */
char *file_names_join(const char *dir, const char *rest) __attribute__((returns_nonnull));
