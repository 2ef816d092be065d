/* The packages whose scripts a project has refused in another tool's settings. */
#pragma once

#include "npm/tree.h"

/* Start from {0}. A key is NAME, NAME@VERSIONS, a source, or NAME@SOURCE. */
struct refusals {
    struct strv lists; /* where they were found: "allowScripts in package.json" */
    struct strv refused, approved;
    bool exclusive; /* what is not approved is refused */
};

#define auto_refusals AUTO(refusals_free)

bool refusals_read(const struct project *project, struct refusals *refusals, struct error *err);
void refusals_free(struct refusals *refusals);

/* Sets `refused`. What those settings approve gains nothing: it runs in the jail like the rest. */
bool refusals_mark(const struct project *project, struct tree *tree, struct error *err);
