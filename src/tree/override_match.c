#include "tree/override_match.h"

#include "base/str.h"
#include "tree/local_paths.h"
#include "tree/spec.h"

#include <stdlib.h>

static bool comes_from(const struct tree *tree, const struct tree_package *package, const char *dir,
                       const char *spec)
{
    auto_free char *path = spec_path(spec);
    auto_free char *source = spec_path(package->identity.source ?: "");
    const char *home = getenv("HOME"), *in_home = str_after(path, "~/");
    auto_free char *asked =
        in_home && home ? local_paths_resolve(home, in_home) : local_paths_resolve(dir, path);
    auto_free char *found =
        local_paths_resolve(tree->root, package->role == TREE_INSTALLED ? source : package->location);
    return asked && str_equal(asked, found);
}

static bool spec_explains_edge(const struct tree *tree, const struct tree_package *from,
                               const struct tree_edge *edge, const char *spec)
{
    const struct tree_package *to = edge->to;
    if (!to)
        return str_equal(spec, "-") || local_paths_is_locked_to(tree, edge, tree->root, spec);
    if (str_starts(spec, "workspace:"))
        return to->role == TREE_WORKSPACE;
    auto_free char *name = spec_registry_name(edge->name, spec);
    if (name)
        return to->identity.kind == SOURCE_REGISTRY && str_equal(name, to->identity.name);
    if (!spec_is_local(spec))
        return !local_paths_is_source(to) && !to->doubt && to->identity.kind != SOURCE_BUNDLED;
    /* Some releases of npm resolve an override's path from the package that the override is applied to. */
    auto_free char *dir = tree_path(tree, from);
    return local_paths_is_source(to) &&
           (comes_from(tree, to, tree->root, spec) || comes_from(tree, to, dir, spec));
}

bool override_match_edge(const struct tree *tree, const struct tree_package *from,
                         const struct tree_edge *edge)
{
    for (size_t i = 0; i < tree->overrides.count; i++) {
        const struct override *override = &tree->overrides.items[i];
        if (override_names(override, edge->name) && spec_explains_edge(tree, from, edge, override->spec))
            return true;
    }
    return false;
}
