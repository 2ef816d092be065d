/*
 * What has been built, and under which grant. An installed package has a marker (stage/marker.h). The
 * project, its workspaces and linked directories are the user's own, so nothing is put in them: their marker
 * is only a file under node_modules/.stockade, and is removed with node_modules.
 */
#pragma once

#include "tree/tree.h"

/* As marker_read: {"fingerprint", "note"}, or NULL. */
json_t *built_marker_read(const struct tree *tree, const struct tree_package *package);
/* `note` may be NULL. */
bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      json_t *note, struct error *err);
/* For a package that is not TREE_INSTALLED. */
void built_marker_clear(const struct tree *tree, const struct tree_package *package);
