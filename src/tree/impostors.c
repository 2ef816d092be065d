#include "tree/impostors.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/strset.h"
#include "os/file_names.h"
#include "os/platform.h"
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

/* The edges that lead to each installed package, as lists through `next`. An index is one too high: 0 ends.
 */
struct dependents {
    size_t *first; /* for each package */
    struct dependent {
        size_t from, next;
    } * edges;
    size_t count;
};

static void dependents_free(struct dependents *dependents)
{
    free(dependents->first);
    free(dependents->edges);
}

static void list_dependents(const struct tree *tree, struct dependents *dependents)
{
    size_t edges = 0;
    tree_foreach (from, tree)
        edges += from->edge_count;
    dependents->first = mem_alloc(tree->count, sizeof *dependents->first);
    dependents->edges = mem_alloc(edges, sizeof *dependents->edges);
    tree_foreach (from, tree) {
        for (size_t i = 0; i < from->edge_count; i++) {
            const struct tree_edge *edge = &from->edges[i];
            if (!edge->to || edge->to->role != TREE_INSTALLED)
                continue;
            size_t *first = &dependents->first[edge->to - tree->packages];
            dependents->edges[dependents->count++] =
                (struct dependent){(size_t)(from - tree->packages), *first};
            *first = dependents->count;
        }
    }
}

/* Each doubt spreads to the packages that need its holder, and that no earlier one has reached. */
void impostors_mark(struct tree *tree)
{
    AUTO(dependents_free) struct dependents dependents = {0};
    auto_free bool *reached = mem_alloc(tree->count, sizeof *reached);
    auto_free size_t *stack = mem_alloc(tree->count, sizeof *stack);
    for (size_t start = 0; start < tree->count; start++) {
        const struct tree_package *doubted =
            reached[start] ? NULL : doubted_dependency(tree, &tree->packages[start]);
        if (!doubted)
            continue;
        if (!dependents.first)
            list_dependents(tree, &dependents);
        auto_free char *label = identity_label(&doubted->identity);
        size_t depth = 0;
        for (reached[stack[depth++] = start] = true; depth;) {
            const size_t at = stack[--depth];
            struct tree_package *package = &tree->packages[at];
            if (package->has_scripts && package->identity.kind == SOURCE_REGISTRY)
                package->identity.doubted_dependency = str_format("%s at %s", label, doubted->location);
            for (size_t edge = dependents.first[at]; edge; edge = dependents.edges[edge - 1].next)
                if (!reached[dependents.edges[edge - 1].from])
                    reached[stack[depth++] = dependents.edges[edge - 1].from] = true;
        }
    }
}

void impostors_doubt_twins(struct tree *tree)
{
    if (!this_platform.folds_case)
        return;
    AUTO(strset_free) struct strset taken = {0};
    auto_strv struct strv shared = {0};
    tree_foreach (package, tree) {
        auto_free char *key = file_names_key(package->location);
        if (package->role == TREE_INSTALLED && !strset_add(&taken, key))
            strv_add(&shared, key);
    }
    tree_foreach (package, tree) {
        auto_free char *key = file_names_key(package->location);
        if (package->role == TREE_INSTALLED && strv_has(&shared, key))
            tree_doubt(package, "another package's directory has the same name but for case");
    }
}
