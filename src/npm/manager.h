/* The package managers: how each is recognised, told to fetch with scripts off, and read. */
#pragma once

#include "npm/project.h"

struct reading;

/* Every list ends in NULL. */
struct manager {
    const char *command;      /* the program, and its name in --pm and in "packageManager" */
    const char *name;         /* for people: "Yarn 1" */
    const char *lockfiles[3]; /* in the project's root; the first that exists is the one in use */

    const char *install[3], *frozen[3], *add[3]; /* the first words of each kind of fetch */
    const char *scripts_off[5];                  /* flags for every fetch */
    const char *environment[5];                  /* NAME=VALUE for every fetch */
    /* Adds to the environment what a constant cannot say. May be NULL. */
    void (*restrain)(struct strv *env);

    /* Before a fetch: fails on a broken lockfile, or on settings that Stockade cannot work under. */
    bool (*check)(const struct project *project, bool frozen, struct error *err);
    /* Adds the dependencies, calls reading_connect, and settles each one's identity. */
    bool (*read)(struct reading *reading, struct error *err);
};

/* By the name given (may be NULL), else by "packageManager", else by the lockfile, else npm. */
const struct manager *manager_choose(const char *root, const json_t *manifest, const char *name,
                                     struct error *err);
/* The path of the project's lockfile, or NULL if it has none. The caller frees. */
char *manager_lockfile(const struct manager *manager, const char *root);
