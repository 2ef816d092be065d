/* The real Node, Python and compilers behind the user's PATH, and the least that makes them run in a jail. */
#pragma once

#include "base/strv.h"
#include "os/user_dirs.h"

/* Paths are absolute, with links resolved. A tool that was not found is NULL. */
struct toolchain {
    char *node;
    char *node_dir;       /* holds include/node: for npm_config_nodedir */
    char *npm;            /* npm-cli.js */
    char *node_gyp;       /* node-gyp.js */
    bool gyp_is_managers; /* it came with the package manager */
    char *python;
    struct strv readable, hidden;
    struct strv path;  /* directories that are wholly readable, in order */
    struct strv links; /* as in struct call: the tools that `path` would not find */
};

#define auto_toolchain AUTO(toolchain_free)

/*
 * `dir` is where version managers look for their files: the project. A shim is run, unconfined, only if its
 * answer is not in the cache. Nothing is looked for in a relative directory or in a node_modules/.bin.
 */
void toolchain_find(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *dir);

/* What a package manager brings to its scripts. Paths have their links resolved, and each may be NULL. */
struct toolchain_manager {
    const char *entry, *node; /* its program, and the Node that runs that */
    const char *node_gyp;     /* from the directory of its package */
    const char *script_node;  /* in place of the Node in PATH */
};

/* As toolchain_find, and with all that the manager needs to run readable too. */
void toolchain_find_for(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *dir,
                        const struct toolchain_manager *manager);
void toolchain_free(struct toolchain *toolchain);
/* Adds the directories in which the user's own programs are looked for, in order. */
void toolchain_search_path(struct strv *dirs);
