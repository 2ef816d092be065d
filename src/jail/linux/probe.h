/* Which of Linux's two tiers work on this machine. docs/jail.md describes them. */
#pragma once

#include "base/error.h"

#define TIER_FULL "full"
#define TIER_LANDLOCK "landlock"

/* ERROR_REFUSED if Landlock, which both need, is missing or too old. */
bool probe_landlock(struct error *err);
