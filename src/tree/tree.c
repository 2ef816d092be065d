#include "tree/tree.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "stage/metadata.h"
#include "tree/spec.h"

#include <string.h>

const char *tree_event_name(enum tree_event event)
{
    static const char *const names[] = {"preinstall", "prepare", "install", "postinstall"};
    return names[event];
}

void tree_update_commands(struct tree_package *package)
{
    static const enum tree_event events[LIFECYCLE_COUNT] = {[LIFECYCLE_PREINSTALL] = TREE_PREINSTALL,
                                                            [LIFECYCLE_INSTALL] = TREE_INSTALL,
                                                            [LIFECYCLE_POSTINSTALL] = TREE_POSTINSTALL};
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++) {
        free(package->identity.commands[event]);
        package->identity.commands[event] = str_copy(package->scripts[events[event]]);
    }
}

void tree_doubt(struct tree_package *package, const char *why)
{
    package->identity.kind = SOURCE_UNKNOWN;
    if (!package->doubt)
        package->doubt = why;
}

const char *tree_location_alias(const char *location)
{
    const char *name = str_after(location, "node_modules/");
    for (const char *at = location; (at = strstr(at, "/node_modules/")); at++)
        name = at + strlen("/node_modules/");
    return name && spec_is_name(name) ? name : NULL;
}

void tree_free_edges(struct tree_package *package)
{
    for (size_t i = 0; i < package->edge_count; i++) {
        free(package->edges[i].name);
        free(package->edges[i].spec);
        free(package->edges[i].locked);
    }
    free(TAKE(package->edges));
    free(TAKE(package->bad_name));
    package->edge_count = 0;
}

void tree_free_bins(struct tree_package *package)
{
    for (size_t i = 0; i < package->bin_count; i++) {
        free(package->bins[i].name);
        free(package->bins[i].target);
    }
    free(TAKE(package->bins));
    package->bin_count = 0;
}

static void free_package(struct tree_package *package)
{
    free(package->location);
    free(package->archive);
    free(package->alias);
    free(package->claimed_name);
    free(package->claimed_version);
    free(package->refusal);
    free(package->lock_key);
    json_decref(package->mismatch);
    identity_free(&package->identity);
    strv_free(&package->links);
    strv_free(&package->allowed_bins);
    for (size_t i = 0; i < TREE_EVENTS; i++)
        free(package->scripts[i]);
    json_decref(package->manifest);
    tree_free_edges(package);
    tree_free_bins(package);
}

void tree_free(struct tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        free_package(&tree->packages[i]);
    free(tree->packages);
    free(tree->root);
    overrides_free(&tree->overrides);
    strv_free(&tree->manager_files);
    strv_free(&tree->undeclared);
    strv_free(&tree->warnings);
    free(tree->undecided);
    *tree = (struct tree){0};
}

static int compare_location(const void *location, const void *element)
{
    const struct tree_package *package = element;
    return strcmp(location, package->location);
}

struct tree_package *tree_find(const struct tree *tree, const char *location)
{
    return tree->count
               ? bsearch(location, tree->packages, tree->count, sizeof *tree->packages, compare_location)
               : NULL;
}

char *tree_location_in(const char *location, const char *path)
{
    return str_format("%s%s%s", location, location[0] ? "/" : "", path);
}

const struct tree_package *tree_installed_at(const struct tree *tree, const char *location)
{
    auto_free char *above = str_copy(location);
    for (char *slash = strchr(above, '\0'); slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        const struct tree_package *package = tree_find(tree, above);
        if (package && package->role == TREE_INSTALLED && !package->stray)
            return package;
    }
    return NULL;
}

bool tree_is_top_level(const struct tree *tree, const char *location)
{
    const char *alias = tree_location_alias(location);
    const size_t length = alias ? (size_t)(alias - location) - strlen("node_modules/") : 0;
    auto_free char *owner = str_copy_n(location, length ? length - 1 : 0);
    const struct tree_package *package = alias ? tree_find(tree, owner) : NULL;
    return package && !tree_is_dependency(package);
}

char *tree_path(const struct tree *tree, const struct tree_package *package)
{
    char *path = path_join(tree->root, package->location);
    path_clean(path);
    return path;
}

char *tree_modules(const struct tree_package *package)
{
    const char *place = package->role == TREE_INSTALLED || !package->links.count ? package->location
                                                                                 : package->links.items[0];
    const char *alias = tree_location_alias(place);
    return alias ? str_copy_n(place, (size_t)(alias - place) - 1) : NULL;
}

const struct tree_package *tree_holder(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *modules = package->role == TREE_INSTALLED ? tree_modules(package) : NULL;
    auto_free char *location = modules ? path_parent(modules) : NULL;
    const struct tree_package *holder = location ? tree_find(tree, location) : NULL;
    return holder && holder->role == TREE_INSTALLED ? holder : NULL;
}

char *tree_store(const struct tree *tree)
{
    if (tree->traits.outer_store)
        return str_copy(TREE_OUTER_STORE);
    return tree->traits.store ? path_join("node_modules", tree->traits.store) : NULL;
}

bool tree_is_in_store(const char *location)
{
    return str_starts(location, "node_modules/.") || str_starts(location, TREE_OUTER_STORE "/");
}

char *tree_store_entry(const char *location)
{
    const char *store = tree_is_in_store(location) ? strchr(location, '.') : NULL;
    const char *entry = store ? strchr(store, '/') : str_after(location, UNPLUGGED_DIR);
    const char *end = entry && *entry == '/' ? strchr(entry + 1, '/') : NULL;
    return end && str_starts(end, "/node_modules/") ? str_copy_n(location, (size_t)(end - location)) : NULL;
}

char *tree_private_dir(const struct tree_package *package)
{
    auto_free char *entry = package->role == TREE_INSTALLED ? tree_store_entry(package->location) : NULL;
    const char *name = entry ? package->location + strlen(entry) + strlen("/node_modules/") : NULL;
    return name && name == tree_location_alias(package->location) ? TAKE(entry) : NULL;
}

bool *tree_closure(const struct tree *tree, const struct tree_package *package, tree_edge_filter *follows,
                   const void *context)
{
    bool *reached = mem_alloc(tree->count, sizeof *reached);
    auto_free size_t *stack = mem_alloc(tree->count, sizeof *stack);
    size_t depth = 0;
    tree_foreach (start, tree)
        if (package ? start == package : !tree_is_dependency(start))
            reached[stack[depth++] = (size_t)(start - tree->packages)] = true;
    while (depth) {
        const struct tree_package *from = &tree->packages[stack[--depth]];
        for (size_t i = 0; i < from->edge_count; i++) {
            const struct tree_edge *edge = &from->edges[i];
            if (edge->to && !reached[edge->to - tree->packages] && follows(context, from, edge))
                reached[stack[depth++] = (size_t)(edge->to - tree->packages)] = true;
        }
    }
    return reached;
}

static bool follows_any(const void *context, const struct tree_package *from, const struct tree_edge *edge)
{
    (void)context, (void)from, (void)edge;
    return true;
}

void tree_flag_named(const struct tree *tree, const char *spec, bool *flags)
{
    const char *rest;
    auto_free char *name = spec_split(spec, &rest);
    tree_foreach (package, tree) {
        auto_free bool *needed = tree_is_dependency(package) && str_equal(package->alias, name)
                                     ? tree_closure(tree, package, follows_any, NULL)
                                     : NULL;
        for (size_t i = 0; needed && i < tree->count; i++)
            flags[i] |= needed[i];
    }
}
