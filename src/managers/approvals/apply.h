/* Applies a project's lists of approved packages to its tree. An approved package still runs in the jail. */
#pragma once

#include "managers/approvals/list.h"

/* A package has to pass both. Start from {0}. */
struct approval_lists {
    struct approvals each[2]; /* the manager's, and LavaMoat's */
};

#define auto_approval_lists AUTO(approval_lists_free)

/* `tree` may be NULL. */
bool approval_lists_read(const struct project *project, const struct tree *tree, struct approval_lists *lists,
                         struct error *err);
void approval_lists_free(struct approval_lists *lists);
/* Whether one list would keep a package unbuilt, if it had scripts. */
bool approvals_refuse(const struct approvals *approvals, const struct tree *tree,
                      const struct tree_package *package);

/* Reads the tree that the lockfile names, for a strict setting that counts what is not installed too. */
typedef bool approval_locked_reader(const struct project *project, struct tree *locked, struct error *err);

/* Sets each package's `refusal`, and the tree's `undecided` and `halted`. `read_locked` may be NULL. */
bool approvals_mark(const struct project *project, struct tree *tree, approval_locked_reader *read_locked,
                    struct error *err);
/* After the scripts: fails if the tree is `undecided`. A build of `only` some packages fails only if halted.
 */
bool approvals_enforce(const struct tree *tree, const struct strv *only, struct error *err);
/*
 * What would keep a package unbuilt, for one that need not be installed or in the tree. The caller frees
 * `refusal`, which is NULL if nothing would.
 */
bool approvals_ask(const struct project *project, const struct tree *tree, const struct tree_package *package,
                   char **refusal, struct error *err);
/* The same for a package of another tree, whose scripts would run on the project's behalf. */
bool approvals_rule(const struct project *project, const struct tree *tree,
                    const struct tree_package *package, char **refusal, struct error *err);
