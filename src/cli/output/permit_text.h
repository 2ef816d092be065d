/* A permit in words. */
#pragma once

#include "policy/permit.h"

/* A line for each thing that it permits beyond the base profile, or one that says there is none. */
void terms_say(const struct permit *permit);
