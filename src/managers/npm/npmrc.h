/* The user's npm settings, as the npm_config_* variables that scripts look for. */
#pragma once

#include "base/strv.h"

/* Between the items of a list, as npm exports one. */
#define NPMRC_LIST_SEPARATOR "\n\n"

/* {0} is empty. */
struct npmrc {
    /*
     * npm_config_NAME=VALUE. Left out: credentials that npm itself hides, and values that refer to a
     * variable that is not set.
     */
    struct strv settings;
    struct strv derived; /* the settings whose value expanded a variable that a script may not see */
    char *prefix, *user_file, *global_file; /* as npmrc_read found them; each may be NULL */
    struct strv scopes;                     /* @SCOPE=URL, for each that has a registry of its own */
};

#define auto_npmrc AUTO(npmrc_free)

/* All but the first two may be NULL. */
struct npmrc_places {
    const char *root, *home;
    const char *node; /* the machine's file lies under its prefix; with none, it is not read */
    const char *npm;  /* npm-cli.js: a distribution's settings lie in that package */
    const char *user_file, *global_file; /* from the command line */
};

/* Adds npm's own .npmrc, the machine's, the user's, the project's, and the environment. A later source wins.
 */
void npmrc_read(const struct npmrc_places *places, struct npmrc *npmrc);
/* Sets this process's npm_config_* variables, by the names that npm gives them. */
void npmrc_read_environment(struct strv *settings);
/* The variable for a setting. NULL for one that npm does not pass on: "_authToken", "//host/:_auth",
 * "@s:registry". */
char *npmrc_variable(const char *key);
/* Adds what the text of one .npmrc sets. */
void npmrc_parse(const char *text, struct npmrc *npmrc);
void npmrc_free(struct npmrc *npmrc);
