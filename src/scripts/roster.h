/*
 * Each of a project's packages that has scripts, and what a build would do about it now. Taking it holds no
 * lock, changes no file and runs no script.
 */
#pragma once

#include "managers/uninstalled.h"
#include "scripts/phase.h"

enum roster_state {
    ROSTER_BUILT,
    ROSTER_NOT_BUILT,
    ROSTER_DUE,    /* a build stands, and the next would repeat it */
    ROSTER_FAILED, /* with these commands, and under this grant */
    ROSTER_SKIPPED,
    ROSTER_BLOCKED,
    ROSTER_NOT_INSTALLED,
    ROSTER_STATES,
};

struct roster_entry {
    const struct tree_package *package;
    enum roster_state state;
    char *reason;    /* a clause, or NULL */
    char *failed_in; /* the run in which its last build failed, or NULL */
    struct decision decision;
    struct staleness stale; /* borrowed */
};

/* The root, or a workspace. */
struct roster_own {
    const struct tree_package *package;
    enum roster_state state;
    struct strv events; /* that an install runs, in order */
};

/* {0} is empty. Do not copy the struct. */
struct roster {
    struct tree tree;
    struct uninstalled uninstalled;
    /*
     * By name: what has scripts or is blocked; and what may have, if the catalog or a policy names it. The
     * rest of what may have is in `uninstalled` alone.
     */
    struct roster_entry *entries;
    size_t count;
    struct roster_own *own;
    size_t own_count;
};

#define auto_roster AUTO(roster_free)

struct roster_request {
    const struct project *project;
    const struct catalog *catalog;
    const struct policy *policy;
    const struct user_dirs *user_dirs;
};

bool roster_take(const struct roster_request *request, struct roster *roster, struct error *err);
void roster_free(struct roster *roster);
/* "built", "not-built" and so on. */
const char *roster_state_name(enum roster_state state);
