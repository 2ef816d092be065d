/* The real program behind a version manager's shim. */
#pragma once

#include "base/hash.h"
#include "os/user_dirs.h"

struct version_manager_tool {
    const char *stem;              /* what the real program's name starts with */
    const char *path_arguments[4]; /* arguments that make it print its own path; ends with NULL */
};

/*
 * `found` is the tool as PATH has it. Gives its real path, or NULL if it is a shim that leads nowhere. A
 * shim's answer is cached until a file or a variable that chooses versions changes. The caller frees.
 */
char *version_manager_resolve(const char *found, const struct version_manager_tool *tool,
                              const struct user_dirs *user_dirs, const char *dir);
/* Whether a program, with links resolved, is a script or has another name than `stem` starts. */
bool version_manager_is_shim(const char *real, const char *stem);
/* Changes when the program that PATH has may lead to another, for a command that is run in `dir`. */
struct hash version_manager_key(const char *found, const char *real, const char *home, const char *dir);
