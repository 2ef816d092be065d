/* Loads git_plugin.cjs into Yarn 3 or 4. git_packs.h is its other end. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Writes it in `dir`, and adds it to the plugins that `env` already names. */
bool yarn_git_plugin_add(struct strv *env, const char *dir, struct error *err);
