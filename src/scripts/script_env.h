/* The variables that the project's manager gives a script. Each function sets them in a list of NAME=VALUE.
 */
#pragma once

#include "policy/permit.h"
#include "scripts/script_context.h"

/* The package's own: npm_package_* and the like. */
void script_env_package(const struct script_context *context, const struct tree_package *package,
                        struct strv *env);
void script_env_event(const struct script_context *context, const char *event, const char *command,
                      struct strv *env);
/* The user's settings that a dependency may see, and those that its permit names. */
void script_env_settings(const struct script_context *context, const struct permit *permit, struct strv *env);
/* What a grant of the variable passes on from the user's settings, or NULL. */
const char *script_env_granted_setting(const struct script_context *context, const char *name);
/* Points node-gyp at the running Node's own headers, unless `env` or the package asks for others. */
void script_env_headers(const struct script_context *context, const struct tree_package *package,
                        struct strv *env);
