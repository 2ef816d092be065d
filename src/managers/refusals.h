/* The packages whose scripts a project has refused in another tool's settings. */
#pragma once

#include "tree/tree.h"

/* Start from {0}. A key is NAME, NAME@VERSIONS, a source, or NAME@SOURCE. */
struct refusals {
    struct strv lists; /* where they were found: "allowScripts in package.json" */
    struct strv refused, approved;
    struct strv refusers;  /* for each of `refused`, the list that has it */
    const char *exclusive; /* one of `lists`, which refuses what is not approved; or NULL */
};

#define auto_refusals AUTO(refusals_free)

bool refusals_read(const struct project *project, struct refusals *refusals, struct error *err);
void refusals_free(struct refusals *refusals);

/* Sets `refusal`. What those settings approve gains nothing: it runs in the jail like the rest. */
bool refusals_mark(const struct project *project, struct tree *tree, struct error *err);
