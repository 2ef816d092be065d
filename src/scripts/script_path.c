#include "scripts/script_path.h"

#include "base/path.h"
#include "base/str.h"
#include "call/access.h"
#include "call/toolchain.h"
#include "os/process.h"
#include "policy/anchor.h"
#include "scripts/bin_names.h"
#include "scripts/manager_links.h"
#include "scripts/pnp_launch.h"
#include "tree/impostors.h"

#include <string.h>

/* A bin never takes the name of a real tool, or of a bin that was added before it. */
static void link_bins(const struct tree *tree, const struct tree_package *package, bool declared,
                      struct call *call, struct strv *links)
{
    auto_free char *dir = tree_path(tree, package);
    for (size_t i = 0; i < package->bin_count; i++) {
        const struct tree_bin *bin = &package->bins[i];
        if (strchr(bin->name, '=') || bin_names_tool(package, bin->name) ||
            strv_getenv(&call->links, bin->name) || strv_getenv(links, bin->name))
            continue;
        auto_free char *tool = process_find(bin->name, strv_getenv(&call->env, "PATH"));
        if (!tool || !bin_yields_to(package, declared, tool))
            strv_addf(links, "%s=%s/%s", bin->name, dir, bin->target);
    }
}

static bool is_needed(const void *tree, const struct tree_package *from, const struct tree_edge *edge)
{
    return tree_is_dependency(edge->to) && !impostors_at(tree, from, edge);
}

/* Adds the paths that the permit lets the script read. */
static void list_granted(const struct script_context *context, const struct tree_package *package,
                         const struct permit *permit, struct strv *paths)
{
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, context, package);
    strv_foreach (granted, &permit->read_paths) {
        char *path = anchor_expand(&found.anchors, granted);
        if (path) {
            path_clean(path);
            strv_take(paths, path);
        }
    }
}

/*
 * Under most managers a script also finds bins that it has not declared. It gets those of all that it depends
 * on. The bin of another package would run with the script's grant and change its files, so the project has
 * to choose that one: by a grant, or, for a script that has none, by depending on it.
 */
static void link_undeclared(const struct script_context *context, const struct tree_package *package,
                            const struct permit *permit, struct call *call)
{
    const struct tree *tree = context->tree;
    auto_free bool *needed = tree_closure(tree, package, is_needed, tree);
    auto_strv struct strv granted = {0};
    list_granted(context, package, permit, &granted);
    tree_foreach (other, tree) {
        auto_free char *dir = other->bin_count ? tree_path(tree, other) : NULL;
        if (dir && (needed[other - tree->packages] || strv_has(&granted, dir)))
            link_bins(tree, other, false, call, &call->links);
    }
    tree_foreach (other, tree)
        if (other->bin_count && other->direct && other->role == TREE_INSTALLED && !permit_grants_any(permit))
            link_bins(tree, other, false, call, &call->spare_links);
}

void script_path_add(const struct script_context *context, const struct tree_package *package,
                     const struct permit *permit, struct call *call)
{
    manager_links_add(context, true, call);
    call_grant_toolchain(call, &context->toolchain);
    strv_add_all(&call->shown, &context->toolchain.shown);
    if (context->tree->mapped)
        pnp_launch_jailed(context, package, call);
    else
        script_path_link_bins(context, package, permit, call);
}

void script_path_link_bins(const struct script_context *context, const struct tree_package *package,
                           const struct permit *permit, struct call *call)
{
    for (size_t i = 0; i < package->edge_count; i++)
        if (package->edges[i].to && tree_is_dependency(package->edges[i].to))
            link_bins(context->tree, package->edges[i].to, true, call, &call->links);
    link_bins(context->tree, package, true, call, &call->links);
    if (!context->lifecycle->exports.declared_bins)
        link_undeclared(context, package, permit, call);
}
