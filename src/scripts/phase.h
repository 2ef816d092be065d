/* The script phase: every dependency that has scripts, each after those it needs, several at once. */
#pragma once

#include "scripts/job.h"

/* Called in the process that called phase_run. */
struct phase_observer {
    /* Once for each job that was due. Its outcome is freed afterwards. */
    void (*finished)(void *context, const struct job *job);
    /* A job cannot start until something outside it ends: see job_wait. */
    void (*held_up)(void *context, const struct job *job, const char *by);
    /* A job is still running some seconds after this denial. A few of each job's are told. May be NULL. */
    void (*denied)(void *context, const struct job *job, const struct jail_event *denial);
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
/* Once it is known which jobs are due: so is each built package that wrote where one of those will be taken
 * back. */
void phase_add_writers(struct phase *phase);
/* For an install: finds the jobs that are due and have to start from their tarballs. Returns whether there is
 * one. */
bool phase_find_restarts(struct phase *phase, const struct user_dirs *user_dirs);
/* Adds, in sorted order, the packages that those need a copy of. It takes the jobs' context. */
void phase_list_restarts(const struct phase *phase, struct strv *locations);
/* After the phase, run or not: see job_note_unbuilt. */
bool phase_note_unbuilt(const struct phase *phase, struct error *err);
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
