/* A permit in words. */
#pragma once

#include "policy/permit.h"

/* What it permits beyond the base profile, on one line; or NULL for nothing. The caller frees. */
char *permit_text(const struct permit *permit);
/* A line for each thing that it permits beyond the base profile, or one that says there is none. */
void terms_say(const struct permit *permit);
