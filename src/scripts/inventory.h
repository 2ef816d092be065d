/*
 * Each of a project's packages that has scripts, and what a build would do about it now. Taking it holds no
 * lock, changes no file and runs no script.
 */
#pragma once

#include "managers/uninstalled.h"
#include "scripts/phase.h"

enum inventory_state {
    INVENTORY_BUILT,
    INVENTORY_NOT_BUILT,
    INVENTORY_DUE,    /* a build stands, and the next would repeat it */
    INVENTORY_FAILED, /* with these commands, and under this grant */
    INVENTORY_SKIPPED,
    INVENTORY_BLOCKED,
    INVENTORY_NOT_INSTALLED,
    INVENTORY_STATES,
};

struct inventory_entry {
    const struct tree_package *package;
    enum inventory_state state;
    char *reason; /* a clause, or NULL */
    struct decision decision;
    char *renewal; /* if a policy's grant was for another release: the command that renews it. Else NULL */
    struct staleness stale; /* borrowed */
};

/* The root, or a workspace. */
struct inventory_own {
    const struct tree_package *package;
    enum inventory_state state;
    struct strv events; /* that an install runs, in order */
};

/* {0} is empty. Do not copy the struct. */
struct inventory {
    struct tree tree;
    struct uninstalled uninstalled;
    /*
     * By name: what has scripts or is blocked; and what may have, if the catalog or a policy names it. The
     * rest of what may have is in `uninstalled` alone.
     */
    struct inventory_entry *entries;
    size_t count;
    struct inventory_own *own;
    size_t own_count;
};

#define auto_inventory AUTO(inventory_free)

struct inventory_request {
    const struct project *project;
    const struct catalog *catalog;
    const struct policy *policy;
    const struct user_dirs *user_dirs;
};

bool inventory_take(const struct inventory_request *request, struct inventory *inventory, struct error *err);
void inventory_free(struct inventory *inventory);
/* "built", "not-built" and so on. */
const char *inventory_state_name(enum inventory_state state);
