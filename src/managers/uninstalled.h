/*
 * What a project's lockfile names and its tree does not hold: all of it before an install; afterwards, what
 * is for another system, was omitted, or has come into the lockfile since.
 */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

enum script_presence {
    SCRIPTS_UNKNOWN, /* it is not installed, and the lockfile does not tell */
    SCRIPTS_NONE,
    SCRIPTS_SOME, /* with identity.commands_unknown, the lockfile says so, and not which */
};

struct staleness {
    bool is_stale; /* the package is installed, and the lockfile has another release or none */
    char *version; /* the one on disk, if its identity has taken another from the lockfile; else NULL */
};

/* {0} is empty. */
struct uninstalled {
    const struct tree
        *tree; /* that `packages` are of: the caller's, if that is the lockfile's; else `locked` */
    const struct tree_package **packages;
    size_t count;
    struct tree locked;
    struct staleness *stale; /* for each package of the caller's tree */
    size_t tree_count;
    struct strv unlocked; /* the names that the project asks for, and neither the tree nor the lockfile has */
};

#define auto_uninstalled AUTO(uninstalled_free)

/* `tree` was read in any mode, and must outlive the answer. A lockfile that is missing is no failure. */
bool uninstalled_find(const struct project *project, const struct tree *tree, struct uninstalled *found,
                      struct error *err);
void uninstalled_free(struct uninstalled *found);

/* Unlike `has_scripts`, it is right for a package of a locked tree too. */
enum script_presence script_presence_of(const struct tree_package *package);
/* "unknown", "none" or "some". */
const char *script_presence_name(enum script_presence presence);
/* Its location; or NULL if it is not installed, and the lockfile does not say where it will be. */
const char *uninstalled_location(const struct tree_package *package);
