/*
 * Turns what a script did into the needs that would permit it, in terms that also hold for another project.
 */
#pragma once

#include "jail/result.h"
#include "measure/need.h"
#include "measure/stable_effects.h"
#include "policy/anchor.h"

/* Owns nothing. */
struct derive_context {
    const struct anchors *anchors;
    const char *own; /* the package's directory */
    const char *version;
};

/*
 * All three add to `needs`, and leave out what every script may do. The testbed must be as it was before the
 * run.
 */
void derive_path(const struct derive_context *context, const char *target, bool write, struct needs *needs);
void derive_effects(const struct derive_context *context, const struct stable_effects *stable,
                    struct needs *needs);
void derive_events(const struct derive_context *context, const struct jail_events *events,
                   struct needs *needs);
/* The hosts that a run asked for, in a grant's form, whether or not it reached them. */
void derive_hosts(const struct jail_result *result, struct strv *hosts);
