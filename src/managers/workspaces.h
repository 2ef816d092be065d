/* Which directories of a project are its workspace members. */
#pragma once

#include "base/json.h"

/* Adds the patterns that the root declares, with braces expanded. One that starts with "!" excludes. */
bool workspaces_patterns(const char *root, const json_t *manifest, struct strv *patterns, struct error *err);
/* Whether the patterns include this clean path from the root. Nothing in a node_modules is included. */
bool workspaces_match(const struct strv *patterns, const char *location);
/* Adds the locations that match and have a package.json, sorted. */
void workspaces_list(const char *root, const struct strv *patterns, struct strv *locations);
