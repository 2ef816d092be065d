/* The package managers: how each is recognised, told to fetch with scripts off, and read. */
#pragma once

#include "managers/project.h"

struct reading;

enum manager_id {
    MANAGER_NPM,
    MANAGER_PNPM,
    MANAGER_YARN1,
    MANAGER_YARN4, /* and 2 and 3, which have the same files */
    MANAGER_BUN,
};

/* Every list ends in NULL. */
struct manager {
    const char *command;      /* the program, and its name in --pm and in "packageManager" */
    const char *name;         /* for people: "Yarn 1" */
    const char *lockfiles[3]; /* in the project's root; the first that exists is the one in use */
    const char *store;        /* the directory in node_modules with an entry for each package, or NULL */

    const char *install[3], *frozen[3], *add[3]; /* the first words of each kind of fetch */
    const char *scripts_off[4];                  /* flags for every fetch */
    const char *scripts_off_too; /* the first of them in other words, for one that takes no flag twice */
    const char *environment[4];  /* NAME=VALUE for every fetch */
    const char *refuses_local;   /* in its output when it fails on a package's local dependency; or NULL */
    enum manager_id id;
    bool paths_from_root; /* a package's local dependency is locked as a path from the root, not from it */
    bool drops_failed;    /* it takes a failed optional package out of the tree */
    bool restrained;      /* it needs restraint.mjs */

    /* Before a fetch: fails on a broken lockfile, or on settings that Stockade cannot work under. */
    bool (*check)(const struct project *project, bool frozen, struct error *err);
    /* Called with true before a fetch and with false after it, so that a later plain install finds no script
     * due. Or NULL. */
    bool (*remember)(const struct project *project, bool fetching, struct error *err);
    /* Adds the dependencies, calls reading_connect, and settles each one's identity. */
    bool (*read)(struct reading *reading, struct error *err);
};

/*
 * By the name given (may be NULL), else by "packageManager", else by the lockfile, else by what is installed,
 * else npm. Files that disagree are ERROR_INPUT.
 */
const struct manager *manager_choose(const char *root, const json_t *manifest, const char *name,
                                     struct error *err);
/* The path of the project's lockfile, or NULL if it has none. The caller frees. */
char *manager_lockfile(const struct manager *manager, const char *root);
/* Whether the lockfile has a merge conflict, which most managers mend. */
bool manager_has_conflict(const struct project *project);

/* The user's PATH less the directories in which a package can put a program. The caller frees. */
char *manager_search_path(void);
/* The major version of a command, asked in the project's root; 0 if it does not say. It costs a process. */
int manager_major(const char *command, const char *root);
