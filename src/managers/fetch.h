/* Runs the project's package manager to lay out the tree, without running any package's code. */
#pragma once

#include "managers/lifecycle.h"
#include "managers/project.h"
#include "os/process.h"

#include <time.h>

/* The status with which restraint.mjs ends a manager that is about to prepare a git dependency. */
enum {
    FETCH_PREPARES_GIT = 86
};

struct fetch_request {
    bool frozen;                        /* exactly the lockfile, or fail */
    const struct strv *specs;           /* packages to add */
    const struct strv *flags;           /* the user's, for the manager */
    const struct strv *words;           /* NULL; or the whole command line, for the working directory */
    const struct process_relay *output; /* takes the manager's output, which quotes packages' text */
    const struct process_relay *errors; /* NULL, or what takes its standard error apart */
    const struct strv *env;             /* NULL, or NAME=VALUE to set for the manager */
    struct fetch_report *report;        /* NULL, or where to say what the manager did */
    int most_seconds;                   /* as in struct process */
};

/* Adds this process's variables, changed so that the manager runs no script. PATH then has no shims. */
void fetch_environment(const struct manager *manager, struct strv *env);
/* Adds the words, and the flags for "no scripts" in place of any that would undo them. Fails on one that is
 * unclear. */
bool fetch_turn_scripts_off(const struct manager *manager, const struct strv *words, struct strv *argv,
                            struct error *err);
/* Fails on a request, a lockfile or a package.json that fetching could not mend. Changes nothing. */
bool fetch_check(const struct project *project, const struct fetch_request *request, struct error *err);
/* Runs the manager, then reads the root's package.json again. `began` is for tree_options. If `words` fail,
 * err->status is the manager's. */
bool fetch_run(struct project *project, const struct fetch_request *request, struct timespec *began,
               struct error *err);
