/* The variables that npm gives a script. Each function sets them in a list of NAME=VALUE. */
#pragma once

#include "scripts/script_context.h"

/* The project's and the package's variables: INIT_CWD, npm_execpath, npm_package_* and the like. */
void script_env_package(const struct script_context *context, const struct tree_package *package,
                        struct strv *env);
void script_env_event(const char *event, const char *command, struct strv *env);
/* The user's npm settings that a dependency may see, and those that `granted` names. */
void script_env_settings(const struct script_context *context, const struct strv *granted, struct strv *env);
/* Points node-gyp at the running Node's own headers, unless the settings in `env` ask for others. */
void script_env_headers(const struct script_context *context, struct strv *env);
