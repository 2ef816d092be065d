/* The blocked releases that a project holds, in its lockfile and on the disk. Nothing here changes a file. */
#pragma once

#include "managers/block/chain.h"
#include "managers/block/survey.h"
#include "policy/restriction.h"

#include <time.h>

struct block_hit {
    char *name;
    char *version; /* may be NULL */
    struct restriction rule;
    bool locked, installed;
    bool bundled;               /* in another package's tarball, where no override reaches */
    struct block_chains chains; /* empty if nothing tells */
};

/* Start from {0}. It borrows the policy. */
struct block_findings {
    struct block_hit *hits;
    size_t count;
    /* The locations of all that has their files. It may have leftovers too, which are no hit. */
    struct strv files;
    struct strv shared_archives; /* absolute: those outside the project from which Plug'n'Play loads one */
    struct block_survey survey;
};

#define auto_block_findings AUTO(block_findings_free)

/* Succeeds if there is no lockfile. Fails if there is one that cannot be read. */
bool block_find_locked(const struct project *project, const struct policy *policy,
                       struct block_findings *findings, struct error *err);
/*
 * Goes by each package.json, and by `tree`, which is NULL if it cannot be read. `fetch_began` is zero unless
 * the manager has just run. What that has left lying, and no longer uses, is then a leftover.
 */
bool block_find_installed(const struct project *project, const struct policy *policy, const struct tree *tree,
                          struct timespec fetch_began, struct block_findings *findings, struct error *err);
/* Whether a file was made since then, as far as the file system tells. Nothing was since the time zero. */
bool block_is_new(const char *path, struct timespec since);
void block_findings_free(struct block_findings *findings);
