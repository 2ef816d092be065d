/* The end of the script phase: the project's own scripts. */
#pragma once

#include "cli/build.h"
#include "scripts/script_context.h"

/* It owns nothing. */
struct build_own_terms {
    struct project *project;
    const struct tree *tree;
    const struct strv *only; /* or NULL for all */
    enum build_own own;
    bool again; /* some dependency has just been built, or --force was given */
    /* Called only if there is something to run. */
    const struct script_context *(*open_context)(struct build_session *session);
    struct build_session *session;
};

/* The workspaces, each after those that it needs, and the root last. It unlocks the project first. */
bool build_own_run(const struct build_own_terms *terms, struct error *err);
