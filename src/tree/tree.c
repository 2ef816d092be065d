#include "tree/tree.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/read/reading.h"
#include "managers/refusals.h"
#include "managers/workspaces.h"
#include "os/file.h"
#include "policy/semver.h"
#include "tree/impostors.h"
#include "tree/manifest.h"

#include <string.h>

const char *tree_event_name(enum tree_event event)
{
    static const char *const names[] = {"preinstall", "prepare", "install", "postinstall"};
    return names[event];
}

static bool add_own(struct reading *reading, struct error *err)
{
    workspaces_list(reading->project->root, &reading->project->workspaces, &reading->workspaces);
    if (!reading_add_directory(reading, "", TREE_ROOT, err))
        return false;
    strv_foreach (location, &reading->workspaces)
        if (!reading_add_directory(reading, location, TREE_WORKSPACE, err))
            return false;
    return true;
}

/* Whether the project could do without a node_modules: a manager then makes none. */
static bool needs_nothing(const struct tree *tree)
{
    tree_foreach (package, tree)
        if (package->edge_count || tree_is_dependency(package))
            return false;
    return true;
}

/* What a package says of itself can lower its standing, and never raise it. */
static void check_claims(struct tree_package *package)
{
    const char *name = json_text(package->manifest, "name"),
               *version = json_text(package->manifest, "version");
    const struct identity *identity = &package->identity;
    struct semver claimed, locked;
    if (name && !str_equal(name, identity->name))
        tree_doubt(package, "its package.json has another name than the lockfile");
    else if (version && identity->version && semver_parse(version, &claimed) &&
             semver_parse(identity->version, &locked) && semver_compare(&claimed, &locked) != 0)
        tree_doubt(package, "its package.json has another version than the lockfile");
}

/* Each manager has its own "file:" and "#hash" around the path. */
static void shorten_to_path(char *source)
{
    const char *path = str_after(source, "file:");
    if (path)
        memmove(source, path, strlen(path) + 1);
    source[strcspn(source, "#")] = '\0';
    path_clean(source);
}

/* In a store, a package lies under the name that it claims. The project's link to it has the project's name
 * for it. */
static void take_alias_of_link(struct tree_package *package)
{
    const char *alias = NULL;
    if (!package->direct || !str_starts(package->location, "node_modules/."))
        return;
    strv_foreach (link, &package->links)
        if (!str_starts(link, "node_modules/.") && !str_equal(alias, package->identity.name))
            alias = tree_location_alias(link);
    if (alias) {
        free(package->alias);
        package->alias = str_copy(alias);
    }
}

static void complete_identity(struct tree_package *package, bool on_disk)
{
    struct identity *identity = &package->identity;
    if (identity->kind == SOURCE_REGISTRY)
        check_claims(package);
    if (identity->kind == SOURCE_FILE && identity->source)
        shorten_to_path(identity->source);
    take_alias_of_link(package);
    if (!identity->alias && !str_equal(package->alias, identity->name))
        identity->alias = str_copy(package->alias);
    identity->direct = package->direct;
    identity->commands[LIFECYCLE_PREINSTALL] = str_copy(package->scripts[TREE_PREINSTALL]);
    identity->commands[LIFECYCLE_INSTALL] = str_copy(package->scripts[TREE_INSTALL]);
    identity->commands[LIFECYCLE_POSTINSTALL] = str_copy(package->scripts[TREE_POSTINSTALL]);
    identity->commands_unknown = !on_disk && package->role == TREE_INSTALLED;
}

bool tree_read(const struct project *project, const struct tree_options *options, struct tree *tree,
               struct error *err)
{
    tree->root = str_copy(project->root);
    tree->manager = project->manager;
    AUTO(reading_free)
    struct reading reading = {.project = project, .tree = tree, .fetch_began = options->fetch_began};
    reading.root = open(project->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (reading.root < 0)
        return error_of(err, ERROR_INPUT, errno, "%s", project->root);
    struct stat modules;
    const bool installed = fstatat(reading.root, "node_modules", &modules, AT_SYMLINK_NOFOLLOW) == 0;
    reading.on_disk = options->mode == TREE_ON_DISK || (options->mode == TREE_EITHER && installed);
    if (reading.on_disk && installed && !S_ISDIR(modules.st_mode))
        return error_input(err, "%s/node_modules is a link or a file. Remove it, then run: stockade install",
                           project->root);
    if (!add_own(&reading, err) || !project_overrides_read(project, &tree->overrides, err) ||
        (reading.on_disk && installed && !marker_list_builds(project->root, &reading.builds, err)))
        return false;
    if (!project->manager->read(&reading, err)) {
        /* A fetch may rightly leave nothing, as when it omits every dependency. */
        if (err->code != ENOENT || !(needs_nothing(tree) || (options->fetch_began.tv_sec && !installed)))
            return false;
        reading_connect(&reading);
    }
    reading_disown_planted(&reading);
    tree_foreach (package, tree)
        complete_identity(package, reading.on_disk);
    impostors_mark(tree);
    return refusals_mark(project, tree, err);
}

static void free_package(struct tree_package *package)
{
    free(package->location);
    free(package->alias);
    free(package->refusal);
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
    strv_free(&tree->undeclared);
    strv_free(&tree->warnings);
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

char *tree_store_entry(const char *location)
{
    const char *store = str_after(location, "node_modules/.");
    const char *entry = store ? strchr(store, '/') : NULL;
    const char *end = entry ? strchr(entry + 1, '/') : NULL;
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
