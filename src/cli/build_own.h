/* The project's own scripts in an install or a build: those before the fetch, and those at the end. */
#pragma once

#include "scripts/script_context.h"

/* What lasts from before the fetch to the end. Start with the first three set, and the rest {0}. */
struct build_own {
    struct project *project;
    const struct user_dirs *user_dirs;
    enum install_kind kind;
    struct fetch_report report;
    struct strv ran_early; /* "EVENT LOCATION" */
    struct strv built;     /* the locations of the dependencies that have been built */
};

void build_own_free(struct build_own *own);

/* Asked before a script runs early: checks the bins of what is installed, and says whether they are safe. */
typedef bool build_own_bin_check(void *context);

/* Runs what the manager would before it fetches. If there is any, it leaves the project unlocked and
 * reloaded. */
bool build_own_run_early(struct build_own *own, build_own_bin_check *check_bins, void *context,
                         struct error *err);
/* After a fetch: notes the scripts that the manager has left out, since its next fetch may not say so again.
 */
bool build_own_note_pending(const struct build_own *own, struct error *err);
/* The end of an install that changes no node_modules. */
bool build_own_run_without_tree(const struct build_own *own, build_own_bin_check *check_bins, void *context,
                                struct error *err);
/* The end of any other. `only` lists the packages, or is NULL for all. It unlocks the project first. */
bool build_own_run(const struct build_own *own, const struct tree *tree, const struct strv *only, bool force,
                   struct error *err);
