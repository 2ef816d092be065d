#include "scripts/restarted.h"

#include "base/path.h"
#include "managers/pristine.h"
#include "os/disk_path.h"
#include "os/walk.h"

#include <string.h>

static void list_granted(const struct anchors *anchors, const struct permit *permit, struct strv *paths)
{
    if (permit->write & SCOPE_DEPS)
        strv_foreach (dep, anchors->deps)
            strv_add(paths, strchr(dep, '=') + 1);
    strv_foreach (anchored, &permit->write_paths) {
        auto_free char *path = anchor_expand(anchors, anchored);
        if (path)
            strv_add(paths, path);
    }
}

static void add_packages_in(const struct tree *tree, const char *dir, struct strv *locations)
{
    tree_foreach (package, tree)
        if (package->role == TREE_INSTALLED && !package->has_scripts && !package->archive &&
            path_below(package->location, dir) && !walk_is_excluded(locations, package->location))
            strv_add(locations, package->location);
}

void restarted_list(const struct script_context *context, const struct tree_package *package,
                    const struct permit *permit, struct strv *locations)
{
    auto_script_anchors struct script_anchors found;
    auto_strv struct strv granted = {0};
    script_anchors_find(&found, context, package);
    list_granted(&found.anchors, permit, &granted);
    strv_take(locations, pristine_top(package));
    strv_foreach (path, &granted) {
        struct error unresolvable; /* the call is then refused */
        auto_free char *real = path_resolve(path, &unresolvable);
        const char *location = real ? path_below(real, context->tree->root) : NULL;
        const struct tree_package *holder = location ? tree_installed_at(context->tree, location) : NULL;
        if (holder && holder != package && !holder->has_scripts && !holder->archive)
            strv_add_once(locations, location);
        else if (location && !holder)
            add_packages_in(context->tree, location, locations);
    }
}
