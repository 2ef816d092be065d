/* What the user's PATH and toolchain variables lead to, and the least that makes those run in a jail. */
#pragma once

#include "base/strv.h"
#include "os/user_dirs.h"

/* Reading the file at `path` gives `text`. */
struct toolchain_substitute {
    char *path, *text;
};

/* What a tool looks for below $HOME, for a call that has a private one. Each PLACE is relative to that. */
struct toolchain_home {
    struct strv links;     /* PLACE=PATH */
    struct strv files;     /* PLACE=TEXT */
    struct strv variables; /* NAME=PLACE: a directory that the tool writes in */
};

/* Paths are absolute, with links resolved. A tool that was not found is NULL. */
struct toolchain {
    char *node;
    char *node_dir;       /* holds include/node: for npm_config_nodedir */
    char *npm;            /* npm-cli.js */
    char *node_gyp;       /* node-gyp.js */
    bool gyp_is_managers; /* it came with the package manager */
    char *python;
    struct strv readable, hidden;
    struct strv path;        /* the directories whose programs run, in order */
    struct strv unlisted;    /* directories that tools search, and of which only parts are readable */
    struct strv shown;       /* closed directories whose names a tool's search finds */
    struct strv closed_path; /* the rest of the user's PATH: a program there takes a grant */
    struct strv links;       /* as in struct call: the tools that `path` would not find */
    struct strv wrappers;    /* as in struct call */
    struct strv env;         /* what a tool needs in the jail, such as where its home is */
    struct toolchain_substitute *substitutes;
    size_t substitute_count;
    struct toolchain_home home;
};

#define auto_toolchain AUTO(toolchain_free)

/* What a package manager brings to its scripts. Paths have their links resolved, and each may be NULL. */
struct toolchain_manager {
    const char *entry, *node; /* its program, and the Node that runs that */
    const char *node_gyp;     /* from the directory of its package */
    const char *script_node;  /* in place of the Node in PATH */
};

/* It owns nothing. */
struct toolchain_request {
    const struct user_dirs *user_dirs;
    const char *project;        /* it stays closed. Version managers look for their files from there up */
    const struct strv *env;     /* the user's variables, and the manager's settings */
    const struct strv *secrets; /* absolute paths that stay hidden. A final '*' stands for any ending */
    bool (*is_plain)(const char *value);      /* whether a variable's or a setting's value may be passed on */
    bool (*has_credential)(const char *text); /* whether a script's text has to stay hidden */
    struct toolchain_manager manager;
};

/*
 * The shim of Node or Python is run, unconfined, if its answer is not in the cache. Nothing is looked for in
 * a relative directory or in a node_modules.
 */
void toolchain_find(struct toolchain *toolchain, const struct toolchain_request *request);
void toolchain_free(struct toolchain *toolchain);

void toolchain_home_copy(struct toolchain_home *copy, const struct toolchain_home *home);
void toolchain_home_free(struct toolchain_home *home);

/* Whether it is one of the toolchain's variables. */
bool toolchain_has_variable(const char *name);
/* The flags that a script gets of a variable that is passed in part; or NULL. The caller frees. */
char *toolchain_keep_flags(const char *name, const char *value);
/* Adds the directories in which the user's own programs are looked for, in order. */
void toolchain_search_path(struct strv *dirs);
