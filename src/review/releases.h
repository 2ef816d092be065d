/* Tells which release of the base each of the working tree's follows. Where a package lies has no part in it.
 */
#pragma once

#include "review/changes.h"
#include "review/side.h"

/* Fills in both sides' releases, in O(n log n). */
void releases_match(struct side *base, struct side *work);
/* The first of the releases of a name, which lie together; and how many they are. */
struct release *releases_named(const struct side *side, const char *name, size_t *count);
/* Whether two checksums of one version prove that its content has changed. */
bool releases_checksums_differ(const char *a, const char *b);
bool release_is_directory(const struct release *release);
struct change_subject release_subject(const struct release *release);
