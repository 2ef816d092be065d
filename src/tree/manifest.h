/* package.json, and lockfile entries that have its fields. */
#pragma once

#include "tree/tree.h"

/* A JSON object, or ERROR_INPUT. err->code is ENOENT if there is no such file. */
json_t *manifest_read(const char *path, struct error *err);
/* For a dependency's file, which the user cannot mend: text that is not Unicode is replaced, as in Node. */
json_t *manifest_read_leniently(const char *path, struct error *err);
json_t *manifest_parse_leniently(const char *name, const char *bytes, size_t length, struct error *err);
/* The package.json in a directory of the user's: a field of the wrong type is an error too. */
json_t *manifest_read_own(const char *dir, struct error *err);

/* These skip what is malformed, as the managers do. The package's location and role must be set. */
void manifest_add_edges(struct tree_package *package, const json_t *manifest);

/* Sets `bad_name` if this dependency name is not a valid package name. */
void manifest_check_name(struct tree_package *package, const char *name);
void manifest_add_bins(struct tree_package *package, const json_t *manifest);

/* Sets `claimed_name` and `claimed_version`. */
void manifest_take_claim(struct tree_package *package, const json_t *manifest);

/* The command for an event, or NULL if it is absent or empty. */
const char *manifest_script(const json_t *manifest, const char *event);
/* `gyp` is whether the package has a binding.gyp. */
void manifest_add_scripts(struct tree_package *package, const json_t *manifest, bool gyp);

/* The package's scripts as an object, by event. */
json_t *manifest_scripts_to_json(const struct tree_package *package);
