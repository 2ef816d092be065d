/* The script phase: every dependency that has scripts, each after those it needs, several at once. */
#pragma once

#include "scripts/job.h"

/* Called in the process that called phase_run. */
struct phase_observer {
    /* Once for each job that was due. Its outcome is freed afterwards. */
    void (*finished)(void *context, const struct job *job);
    /* A job cannot start until something outside it ends: see job_wait. */
    void (*held_up)(void *context, const struct job *job, const char *by);
    /* Before each wait, and a few times a second during it. May be NULL. */
    void (*waiting)(void *context);
    void *context;
};

/* {0} is empty. */
struct phase {
    const struct tree *tree;
    struct job *jobs; /* in the tree's order */
    size_t count;
    struct strv removed; /* the labels of the optional packages that left the tree */
};

#define auto_phase AUTO(phase_free)

/*
 * Makes a job for each package that `only` names, or for all if it is NULL. A name that fits no package is
 * ERROR_INPUT.
 */
bool phase_plan(struct phase *phase, const struct tree *tree, const struct job_terms *terms,
                const struct strv *only, struct error *err);
/*
 * Runs the jobs that are due, at most `parallel` at once. One that fails holds back only those that need it.
 * After an interrupt or an unresolved job, no more are started.
 */
bool phase_run(struct phase *phase, size_t parallel, const struct phase_observer *observer,
               struct error *err);
void phase_free(struct phase *phase);

size_t phase_count(const struct phase *phase, enum job_status status);
/* The worst of the jobs' exit codes: ERROR_UNRESOLVED, then ERROR_REFUSED, then ERROR_FAILED. */
int phase_exit_code(const struct phase *phase);
/* Whether a word of the command line stands for a package: NAME, ALIAS, either with @RANGE, or its path. */
bool phase_names(const char *word, const struct tree_package *package);
