/* From what a script did to the needs that would permit it, in terms that hold for another project too. */
#pragma once

#include "base/json.h"
#include "jail/result.h"
#include "policy/anchor.h"

/* It owns nothing. */
struct derive_context {
    const struct anchors *anchors;
    const char *own; /* the package's directory */
    const char *version;
};

/* Each adds to the list, and leaves out what every script may do. The world is as it was before the run. */
void derive_effects(const struct derive_context *derive_context, json_t *effects, struct strv *needs);
void derive_events(const struct derive_context *derive_context, const struct jail_events *events,
                   struct strv *needs);
/* The hosts that a run asked for, in a grant's form, whether or not it reached them. */
void derive_hosts(const struct jail_result *result, struct strv *hosts);
