#include "scripts/package_reads.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/yarn/pnp_map.h"
#include "os/disk_path.h"
#include "policy/unwritable.h"
#include "scripts/registries.h"
#include "stage/metadata.h"
#include "tree/impostors.h"

#include <string.h>

struct reads {
    const struct script_context *context;
    const struct tree_package *package;
    const struct permit *permit;
    struct call *call;
    struct registries registries;
};

bool package_reads_are_narrow(const struct permit *permit)
{
    return permit->catalog_hosts && !((permit->read | permit->write) & (SCOPE_PROJECT | SCOPE_DISK));
}

static void add_rule(const struct reads *reads, enum jail_access access, const char *location,
                     const char *name)
{
    auto_free char *path = str_format("%s/%s/%s", reads->context->tree->root, location, name);
    path_clean(path);
    jail_plan_add(&reads->call->plan, access, path);
}

/* Whether `owner` is the root, or a workspace that holds the package or the user's working directory. */
static bool is_enclosing(const struct reads *reads, const struct tree_package *owner)
{
    auto_free char *dir = owner->role == TREE_WORKSPACE ? tree_path(reads->context->tree, owner) : NULL;
    return owner->role == TREE_ROOT || (dir && (path_below(reads->package->location, owner->location) ||
                                                str_equal(dir, reads->context->project->member)));
}

/*
 * Under Plug'n'Play a package has its archive, which its twins for other peers share, or the directory around
 * it. The caller frees.
 */
static char *place_of(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *around = tree->mapped ? tree_private_dir(package) : NULL;
    return package->archive ? str_copy(package->archive)
           : around         ? path_join(tree->root, around)
                            : tree_path(tree, package);
}

static void add_package_rule(const struct reads *reads, enum jail_access access,
                             const struct tree_package *package)
{
    auto_free char *place = place_of(reads->context->tree, package);
    jail_plan_add(&reads->call->plan, access, place);
}

static bool is_genuine(const void *context, const struct tree_package *from, const struct tree_edge *edge)
{
    const struct reads *reads = context;
    return tree_is_dependency(edge->to) && !impostors_at(reads->context->tree, from, edge);
}

static bool is_public(const void *context, const struct tree_package *from, const struct tree_edge *edge)
{
    const struct reads *reads = context;
    const struct identity *identity = &edge->to->identity;
    return is_genuine(context, from, edge) &&
           (identity->kind == SOURCE_REGISTRY
                ? registries_agree(&reads->registries, &reads->package->identity, identity)
                : identity->kind == SOURCE_BUNDLED);
}

/*
 * Many packages keep their settings in the project's package.json, under their own name. The script is shown
 * only that member.
 */
static void show_own_settings(const struct reads *reads, const struct tree_package *owner)
{
    auto_free char *location = tree_location_in(owner->location, "package.json");
    auto_free char *path = path_join(reads->context->tree->root, location);
    const char *name = reads->package->identity.name;
    auto_json json_t *shown = json_object();
    json_object_set_new(shown, name, json_deep_copy(json_object_get(owner->manifest, name)));
    auto_free char *text = mem_check(json_dumps(shown, JSON_COMPACT));
    if (!permit_names_in_project(reads->permit, location) &&
        !strv_has(&reads->permit->read_paths, "$workspace/package.json"))
        jail_plan_substitute(&reads->call->plan, path, text);
}

/* The map names every package of the project, so the script is shown only its own part. */
static bool show_narrow_map(const struct reads *reads, const bool *readable, struct error *err)
{
    const struct tree *tree = reads->context->tree;
    auto_pnp_map struct pnp_map map = {0};
    if (!pnp_map_read(&map, tree->root, err))
        return false;
    auto_strset struct strset locations = {0};
    tree_foreach (package, tree)
        if (readable[package - tree->packages] || package->role == TREE_ROOT)
            strset_add(&locations, package->location);
    auto_free char *path = path_join(tree->root, map.file), *text = pnp_map_narrow(&map, &locations);
    if (permit_names_in_project(reads->permit, map.file))
        add_rule(reads, JAIL_READ, "", map.file);
    else
        jail_plan_substitute(&reads->call->plan, path, text);
    if (!str_equal(map.file, PNP_RUNTIME))
        add_rule(reads, JAIL_READ, "", PNP_RUNTIME);
    return true;
}

/*
 * Only the dependencies are readable, since a host that takes uploads is a way out for what a script reads.
 */
static bool grant_dependencies(const struct reads *reads, struct error *err)
{
    const struct tree *tree = reads->context->tree;
    auto_free bool *readable = tree_closure(tree, reads->package, is_public, reads);
    /* Holders sort first. */
    tree_foreach (package, tree) {
        const struct tree_package *holder = tree_holder(tree, package);
        const bool held = holder && readable[holder - tree->packages];
        bool *own = &readable[package - tree->packages];
        *own |= held && package->identity.kind == SOURCE_BUNDLED;
        if (*own != held && package != reads->package)
            add_package_rule(reads, *own ? JAIL_READ : JAIL_HIDE, package);
        if (is_enclosing(reads, package))
            show_own_settings(reads, package);
    }
    return !tree->mapped || show_narrow_map(reads, readable, err);
}

/*
 * Whether the package lies under a name that is not its registry name, where a script may look for it without
 * declaring it.
 */
static bool may_be_impostor(const struct tree *tree, const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    if (package->role != TREE_INSTALLED || package->direct || package->stray || tree_holder(tree, package))
        return false;
    return identity->kind == SOURCE_REGISTRY || identity->kind == SOURCE_UNKNOWN
               ? !str_equal(package->alias, identity->name)
               : true;
}

/*
 * A grant covers all that the script loads. So this hides what an unrelated package has put where Node looks:
 * under another package's name, or in the node_modules of a package that holds this one.
 */
static void hide_impostors(const struct reads *reads)
{
    const struct tree *tree = reads->context->tree;
    auto_free bool *needed = tree_closure(tree, reads->package, is_genuine, reads);
    auto_strv struct strv closed = {0};
    for (const struct tree_package *holder = reads->package; (holder = tree_holder(tree, holder));) {
        if (needed[holder - tree->packages])
            continue;
        strv_addf(&closed, "%s/node_modules", holder->location);
        add_rule(reads, JAIL_HIDE, holder->location, "node_modules");
    }
    tree_foreach (package, tree) {
        bool is_closed = false;
        strv_foreach (location, &closed)
            is_closed |= path_below(package->location, location) != NULL;
        const bool wanted = needed[package - tree->packages];
        if (package != reads->package && (wanted ? is_closed : may_be_impostor(tree, package)))
            add_package_rule(reads, wanted ? JAIL_READ : JAIL_HIDE, package);
        for (size_t i = 0; wanted && i < package->edge_count; i++) {
            const struct tree_package *to = package->edges[i].to;
            if (to && !needed[to - tree->packages] && impostors_at(tree, package, &package->edges[i]))
                add_package_rule(reads, JAIL_HIDE, to);
        }
    }
}

/* Node looks in every node_modules above a file, and for the nearest package.json. */
static void grant_all(const struct reads *reads)
{
    const struct tree *tree = reads->context->tree;
    tree_foreach (owner, tree) {
        if (!is_enclosing(reads, owner))
            continue;
        add_rule(reads, JAIL_READ, owner->location, "package.json");
        add_rule(reads, JAIL_READ, owner->location, "node_modules");
        add_rule(reads, JAIL_HIDE, owner->location, "node_modules/.*");
        add_rule(reads, JAIL_READ, owner->location, "node_modules/.bin");
    }
    auto_free char *store = tree_store(tree);
    if (store)
        add_rule(reads, JAIL_READ, store, "");
    strv_foreach (location, &reads->context->clutter)
        add_rule(reads, JAIL_HIDE, location, "");
    if (permit_grants_any(reads->permit))
        hide_impostors(reads);
}

/* Yarn's cache may hold the packages of every project of the user's, so each archive has a rule. */
static void grant_all_mapped(const struct reads *reads)
{
    const struct tree *tree = reads->context->tree;
    const struct jail_plan *plan = &reads->call->plan;
    const size_t first = plan->rule_count;
    if (permit_grants_any(reads->permit))
        hide_impostors(reads);
    auto_strset struct strset decided = {0};
    for (size_t i = first; i < plan->rule_count; i++)
        strset_add(&decided, plan->rules[i].path);
    tree_foreach (package, tree) {
        auto_free char *path = place_of(tree, package);
        if (is_enclosing(reads, package))
            add_rule(reads, JAIL_READ, package->location, "package.json");
        else if (package->role == TREE_INSTALLED && package != reads->package && strset_add(&decided, path))
            add_package_rule(reads, JAIL_READ, package);
    }
    add_rule(reads, JAIL_READ, "", PNP_RUNTIME);
    add_rule(reads, JAIL_READ, "", PNP_DATA);
}

/*
 * A scope that holds the global cache would show the other archives too. And programs that search upward from
 * their package list the directories around it, and manage without.
 */
static void hide_around_map(const struct reads *reads)
{
    const char *root = reads->context->tree->root;
    struct jail_plan *plan = &reads->call->plan;
    auto_strv struct strv files = {0};
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, reads->context, reads->package);
    unwritable_list(&found.anchors, &files);
    strv_foreach (file, &files) {
        if ((reads->permit->read | reads->permit->write) & (SCOPE_HOME | SCOPE_DISK) &&
            !path_below(file, root))
            jail_plan_add(plan, JAIL_HIDE, file);
        if (path_is_directory(file))
            strv_add(&plan->quiet, file);
    }
    strv_take(&plan->quiet, path_join(root, UNPLUGGED_DIR));
    strv_take(&plan->quiet, path_join(root, "node_modules"));
}

bool package_reads_grant(const struct script_context *context, const struct tree_package *package,
                         const struct permit *permit, struct call *call, struct error *err)
{
    struct reads reads = {.context = context, .package = package, .permit = permit, .call = call};
    if (package_reads_are_narrow(permit)) {
        registries_find(&reads.registries, context);
        const bool granted = grant_dependencies(&reads, err);
        registries_free(&reads.registries);
        if (!granted)
            return false;
    } else {
        (context->tree->mapped ? grant_all_mapped : grant_all)(&reads);
    }
    if (context->tree->mapped) {
        add_rule(&reads, JAIL_READ, "", PNP_ESM_LOADER);
        hide_around_map(&reads);
    }
    /* An npm that a script runs tries to read its own record of the tree first, and manages without it. */
    strv_addf(&call->plan.quiet, "%s/node_modules/.package-lock.json", context->project->root);
    auto_free char *above = str_copy(context->project->root);
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        strv_addf(&call->plan.quiet, "%s/package.json", above);
    }
    return true;
}
