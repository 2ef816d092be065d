/* The variables with which the user has moved caches. A tool's own is told by its form: docs/build.md lists
 * those. */
#pragma once

#include "base/strv.h"

struct cache_variable {
    char *name, *value;
    char *tool;        /* "some-tool" for SOME_TOOL_CACHE_DIR; NULL for an XDG directory */
    const char *usual; /* of an XDG directory: its usual path from the home */
    char *path;        /* the value, absolute and clean; NULL if it is only a switch */
};

/* {0} is empty. */
struct cache_variables {
    struct cache_variable *items;
    size_t count;
};

/* Adds those among NAME=VALUE entries. A relative value starts at `start`. */
void cache_variables_add(struct cache_variables *variables, const struct strv *env, const char *home,
                         const char *start);
void cache_variables_free(struct cache_variables *variables);

/* Whether the tool's name is among the words of a package's. */
bool cache_variable_names(const struct cache_variable *variable, const char *package);
/* Whether it moves a cache, which is a clean path from the home; and where to, or NULL. The caller frees. */
bool cache_variable_is_for(const struct cache_variable *variable, const char *cache);
char *cache_variable_move(const struct cache_variable *variable, const char *cache);
/* The anchored path whose grant would let a script write at an absolute path, or on the way to it; or NULL.
 * The caller frees. */
char *cache_variables_find_grant(const struct cache_variables *variables, const char *path);
