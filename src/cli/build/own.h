/* The project's own scripts in an install or a build: those before the fetch, and those at the end. */
#pragma once

#include "call/invocation.h"
#include "scripts/script_context.h"

struct job_terms;

struct build_own_hooks {
    /* Asked before a script runs early: checks the bins of what is installed, and says whether they are safe.
     */
    bool (*check_bins)(void *context);
    /* The install's run, which the first to need it opens. */
    struct invocation *(*open_run)(void *context, struct error *err);
    /* In an enclosing jail there is no run, and this is called in its place. */
    void (*begin_enclosed)(void *context);
    void *context;
};

/* What lasts from before the fetch to the end. Start with all down to `kind` set, and the rest {0}. */
struct build_own {
    struct project *project;
    const struct user_dirs *user_dirs;
    const struct job_terms *terms;
    struct build_own_hooks hooks;
    json_t *entries; /* an array, for --json: one for each script that has run */
    enum install_kind kind;
    struct fetch_report report;
    struct strv ran_early; /* "EVENT LOCATION" */
    int failed_with;   /* the exit code of the script that has failed the install, a dependency's too; or 0 */
    struct strv built; /* the locations of the dependencies that have been built */
    bool postinstall_asked; /* a dependency's script that was skipped would have started the root's */
};

void build_own_free(struct build_own *own);

/* Whether the root or a workspace has a script that some install runs. */
bool build_own_has_scripts(const struct tree *tree);
/* Runs what the manager would before it fetches. If there is any, it leaves the project unlocked and
 * reloaded. */
bool build_own_run_early(struct build_own *own, struct error *err);
/* After a fetch: notes the scripts that the manager has left out, since its next fetch may not say so again.
 */
bool build_own_note_pending(const struct build_own *own, struct error *err);
/* The end of an install that changes no node_modules. */
bool build_own_run_without_tree(struct build_own *own, struct error *err);
/* The end of any other. `only` lists the packages, or is NULL for all. It unlocks the project first. */
bool build_own_run(struct build_own *own, const struct tree *tree, const struct strv *only, bool force,
                   struct error *err);
