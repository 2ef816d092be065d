/* What has become of the scripts of the root and of each workspace. The markers go with the installed tree.
 */
#pragma once

#include "base/hash.h"
#include "managers/lifecycle.h"

/* Whether the package is the root or a workspace, and has a script that some manager's install runs. */
bool project_marker_is_needed(const struct tree_package *package);
/* Changes when the installed packages do. */
struct hash project_marker_tree_digest(const struct tree *tree);
/* Whether the package's present scripts have run to their end on a tree with this digest. */
bool project_marker_is_current(const struct tree *tree, const struct hash *digest,
                               const struct tree_package *package);
/* `built` has the locations of the dependencies that have just been built. */
enum own_state project_marker_state(const struct tree *tree, const struct tree_package *package,
                                    const struct strv *built);
bool project_marker_set_owed(const struct tree *tree, const struct tree_package *package, struct error *err);
bool project_marker_set_done(const struct tree *tree, const struct hash *digest,
                             const struct tree_package *package, struct error *err);
