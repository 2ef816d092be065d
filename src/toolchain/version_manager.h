/* The real program behind a version manager's shim. */
#pragma once

#include "os/user_dirs.h"

struct shim_tool {
    const char *stem;        /* what the real program's name starts with */
    const char *question[4]; /* arguments that make it print its own path; ends with NULL */
};

/*
 * `found` is the tool as PATH has it. Gives its real path, or NULL if it is a shim that leads nowhere. A
 * shim's answer is cached until a file or a variable that chooses versions changes. The caller frees.
 */
char *shim_resolve(const char *found, const struct shim_tool *tool, const struct places *places,
                   const char *dir);
