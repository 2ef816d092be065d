/* Fetches what a repository's scripts depend on. That has the user's credentials, and runs no package's code.
 */
#pragma once

#include "managers/fetch.h"
#include "managers/git/skeleton.h"
#include "policy/policy.h"

/* Stands in for fetch_run. */
struct git_fetcher {
    bool (*run)(void *context, struct project *project, struct fetch_request *request, struct timespec *began,
                struct error *err);
    void *context;
};

struct git_needs_request {
    const struct project *project; /* the user's, whose settings hold */
    const struct git_recipe *recipe;
    const struct git_layout *layout;
    const char *dir;                   /* it has the repository in `repository`, and a directory `tools` */
    json_t *settings;                  /* for Yarn 4: what to add to the .yarnrc.yml */
    const struct git_fetcher *fetcher; /* for Yarn 4 */
    const struct policy *policy;       /* whose blocks hold, or NULL */
};

/* Start from {0}. */
struct git_needs {
    struct project project; /* its root is the layout's `top`, in the repository */
    struct tree tree;       /* the workspaces' and the root's scripts are not in it */
};

#define auto_git_needs AUTO(git_needs_free)

/* Called with what the manager has laid out, while its records and the user's settings are still there. */
typedef bool git_needs_visitor(void *context, const struct git_needs *needs, struct error *err);

/*
 * Afterwards the repository has its node_modules directories, with nothing in them that tells of the user.
 * Yarn 4 leaves its cache in tools/global and a yarn.lock in tools instead, and Yarn 1 itself in tools too.
 */
bool git_needs_fetch(const struct git_needs_request *request, git_needs_visitor *visit, void *context,
                     struct error *err);
/* Puts a Yarn 1 from the registry in tools. */
bool git_needs_fetch_yarn1(const struct git_needs_request *request, struct error *err);
void git_needs_free(struct git_needs *needs);
