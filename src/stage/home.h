/* Paths below the real HOME: caches that a script may add to, and what it may read. */
#pragma once

#include "stage/live.h"

/*
 * Finds what a cache holds already, and takes that out of the area: one package must not spoil a download
 * that other projects use. What is at one of the `granted` paths stays in.
 */
bool home_survey_cache(struct area *area, struct live_area *live, const struct strv *granted,
                       struct error *err);
/* Where a script's copy of one of `live->copied` is. The caller frees. */
char *home_copy_of(const char *private_home, const char *real);
/* Makes those copies. */
bool home_make_copies(const struct area *area, const struct live_area *live, const char *private_home,
                      struct error *err);
/* Makes what is at `real` visible at `mirror`, in a private HOME, but keeps what is there already. */
bool home_mirror(const char *real, const char *mirror, struct error *err);
