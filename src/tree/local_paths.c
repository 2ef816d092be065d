#include "tree/local_paths.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "tree/spec.h"

bool local_paths_is_source(const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    return package->role != TREE_INSTALLED || identity->kind == SOURCE_FILE ||
           identity->kind == SOURCE_LINK ||
           (identity->kind != SOURCE_BUNDLED && spec_is_local(identity->source));
}

char *local_paths_resolve(const char *dir, const char *path)
{
    struct error unresolvable; /* callers treat NULL as a path that is not permitted */
    auto_free char *joined = path_join(dir, path);
    return path_resolve(joined, &unresolvable);
}

bool local_paths_is_locked_to(const struct tree *tree, const struct tree_edge *edge, const char *dir,
                              const char *spec)
{
    if (!tree->traits.paths_from_root || !spec_is_local(edge->locked) || !spec_is_local(spec))
        return false;
    auto_free char *locked = spec_path(edge->locked), *path = spec_path(spec);
    auto_free char *taken = local_paths_resolve(tree->root, locked), *asked = local_paths_resolve(dir, path);
    return taken && str_equal(taken, asked);
}
