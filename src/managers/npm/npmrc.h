/* The user's npm settings, as the npm_config_* variables that scripts look for. */
#pragma once

#include "base/strv.h"

/* {0} is empty. */
struct npmrc {
    /*
     * npm_config_NAME=VALUE. Left out: credentials that npm itself hides, lists, and values that refer to a
     * variable that is not set.
     */
    struct strv settings;
    struct strv derived; /* the settings whose value expanded a variable that a script may not see */
    struct strv scopes;  /* @SCOPE=URL, for each that has a registry of its own */
};

#define auto_npmrc AUTO(npmrc_free)

/* Adds the user's .npmrc, the project's, and the environment. A later source wins. */
void npmrc_read(const char *root, const char *home, struct npmrc *npmrc);
/* Adds what the text of one .npmrc sets. */
void npmrc_parse(const char *text, struct npmrc *npmrc);
void npmrc_free(struct npmrc *npmrc);
