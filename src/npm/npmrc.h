/* The user's npm settings, as the npm_config_* variables that scripts look for. */
#pragma once

#include "base/strv.h"

/*
 * Adds npm_config_NAME=VALUE for the user's .npmrc, the project's and the environment; the later wins. Left
 * out: credentials that npm itself hides, lists, and values that refer to a variable that is not set.
 * `derived` gets the names whose value took in a variable that looks like a credential.
 */
void npmrc_read(const char *root, const char *home, struct strv *settings, struct strv *derived);
/* Adds what the text of one .npmrc sets. */
void npmrc_parse(const char *text, struct strv *settings, struct strv *derived);
