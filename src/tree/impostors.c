#include "tree/impostors.h"

#include "base/str.h"
#include "tree/override_match.h"
#include "tree/spec.h"

static bool is_bundled_with(const struct tree *tree, const struct tree_package *package,
                            const struct tree_package *from)
{
    const struct tree_package *holder = tree_holder(tree, package);
    return package->identity.kind == SOURCE_BUNDLED &&
           (holder == from || (holder && from->identity.kind == SOURCE_BUNDLED &&
                               str_equal(from->identity.source, package->identity.source)));
}

/* Yarn 4 writes a plain range as "npm:RANGE". */
static bool has_asked_name(const struct tree_edge *edge, const char *asked)
{
    const char *name = edge->to->identity.name;
    return str_equal(name, asked) || (str_starts(edge->spec, "npm:") && str_equal(name, edge->name));
}

bool impostors_at(const struct tree *tree, const struct tree_package *from, const struct tree_edge *edge)
{
    const struct tree_package *to = edge->to;
    auto_free char *asked = to ? spec_registry_name(edge->name, edge->spec) : NULL;
    if (!asked || !tree_is_dependency(to) || (to->direct && tree_edge_is_peer(edge)) ||
        is_bundled_with(tree, to, from))
        return false;
    const enum source_kind kind = to->identity.kind;
    const bool own_link = to->role == TREE_LINKED && !tree_installed_at(tree, to->location);
    const bool genuine = kind == SOURCE_REGISTRY || kind == SOURCE_UNKNOWN ? has_asked_name(edge, asked)
                                                                           : to->direct || own_link;
    return !genuine && !override_match_edge(tree, from, edge);
}

static bool leads_to_doubt(const struct tree *tree, const struct tree_package *from,
                           const struct tree_edge *edge)
{
    const struct tree_package *to = edge->to;
    return (to && to->doubt && !(to->direct && tree_edge_is_peer(edge))) || impostors_at(tree, from, edge);
}

static const struct tree_package *doubted_dependency(const struct tree *tree,
                                                     const struct tree_package *package)
{
    for (size_t i = 0; package->role == TREE_INSTALLED && i < package->edge_count; i++)
        if (leads_to_doubt(tree, package, &package->edges[i]))
            return package->edges[i].to;
    return NULL;
}

static bool is_installed(const void *context, const struct tree_package *from, const struct tree_edge *edge)
{
    (void)context, (void)from;
    return edge->to->role == TREE_INSTALLED;
}

void impostors_mark(struct tree *tree)
{
    bool any = false;
    tree_foreach (package, tree)
        any = any || doubted_dependency(tree, package);
    tree_foreach (package, tree) {
        if (!any || !package->has_scripts || package->identity.kind != SOURCE_REGISTRY)
            continue;
        auto_free bool *needed = tree_closure(tree, package, is_installed, NULL);
        const struct tree_package *doubted = NULL;
        for (size_t i = 0; !doubted && i < tree->count; i++)
            doubted = needed[i] ? doubted_dependency(tree, &tree->packages[i]) : NULL;
        auto_free char *label = doubted ? identity_label(&doubted->identity) : NULL;
        if (doubted)
            package->identity.doubted_dependency = str_format("%s at %s", label, doubted->location);
    }
}
