/* What this machine can enforce. */
#pragma once

#include "jail/plan.h"

enum {
    JAIL_LEAST_LANDLOCK_ABI = 2
};

/* Landlock's ABI version, or 0 if it is missing or off. */
int jail_host_landlock_abi(void);
/* Whether a tier works here, found by really setting it up. If not, ERROR_REFUSED says which step failed. */
bool jail_host_probe(enum jail_tier tier, struct error *err);
/*
 * The tier to use: `wanted` ("full" or "landlock"), else $STOCKADE_TIER, else the best that works. A tier
 * that was asked for and does not work is refused, never replaced.
 */
bool jail_host_choose(const char *wanted, enum jail_tier *tier, struct error *err);
