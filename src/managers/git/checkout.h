/* The whole repository of a git dependency. It is fetched with the user's credentials, and holds none after.
 */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/*
 * Makes `dir`, with the locked commit in the form in which the project's manager would have it. `path` gets
 * the package's directory in it, "" for the top; the caller frees it.
 */
bool git_checkout(const struct project *project, const struct tree_package *package, const char *dir,
                  char **path, struct error *err);
/* Takes out of a clone's .git, if it has one, all that names the remote or the user. */
bool git_checkout_scrub(const char *dir, struct error *err);

/* A lockfile's address of a repository, as git takes it. The caller frees. */
char *git_url(const char *address, size_t length);
