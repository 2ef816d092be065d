#include "managers/read/reading.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/pristine.h"
#include "os/file.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

struct tree_package *reading_add(struct reading *reading, const char *location, enum tree_role role)
{
    struct tree_package *package = MEM_APPEND(reading->tree->packages, reading->tree->count);
    package->location = str_copy(location);
    package->role = role;
    package->alias = str_copy(tree_location_alias(location));
    return package;
}

void reading_add_link(struct reading *reading, const char *location, const char *target)
{
    struct reading_link *link = MEM_APPEND(reading->links, reading->link_count);
    link->location = str_copy(location);
    link->target = str_copy(target);
}

char *reading_link_target(const struct reading *reading, const char *path)
{
    auto_free char *real = realpath(path, NULL);
    return real ? path_relative(reading->tree->root, real) : NULL;
}

bool reading_is_project_dir(const struct reading *reading, const char *location)
{
    return !location[0] || strv_has_sorted(&reading->workspaces, location);
}

/* The originals of the build that changed what is at a location, or NULL. */
static const struct originals *build_that_changed(const struct reading *reading, const char *location)
{
    for (size_t i = 0; i < reading->builds.count; i++)
        if (originals_find(&reading->builds.items[i].originals, location))
            return &reading->builds.items[i].originals;
    return NULL;
}

/* Where a file of a package is as the manager unpacked it. It may be absent. The caller frees. */
static char *unpacked_path(const struct reading *reading, const char *location, const char *name)
{
    auto_free char *file = tree_location_in(location, name);
    if (reading->pristine && strv_has(reading->pristine, location))
        return pristine_path(reading->tree->root, file);
    const struct originals *originals = build_that_changed(reading, file);
    return originals ? originals_path(originals, file) : path_join(reading->tree->root, file);
}

json_t *reading_manifest(const struct reading *reading, const char *location, struct error *err)
{
    auto_free char *path = unpacked_path(reading, location, "package.json");
    return manifest_read_leniently(path, err);
}

bool reading_has_file(const struct reading *reading, const char *location, const char *name)
{
    auto_free char *path = unpacked_path(reading, location, name);
    return access(path, F_OK) == 0;
}

bool reading_needs_prepare(const struct reading *reading, const char *location, const json_t *manifest)
{
    const struct manager *manager = reading->project->manager;
    auto_free char *name = str_format("/%s", json_text(manifest, "main") ?: "index.js");
    path_clean(name);
    return manager->prepares && manager->prepares(manifest, reading_has_file(reading, location, name + 1));
}

void reading_take_scripts(const struct reading *reading, struct tree_package *package, json_t *manifest)
{
    manifest_take_claim(package, manifest);
    manifest_add_scripts(package, manifest, reading_has_file(reading, package->location, "binding.gyp"));
    if (package->identity.kind == SOURCE_GIT)
        package->needs_prepare = reading_needs_prepare(reading, package->location, manifest);
    if (package->has_scripts || package->needs_prepare || !tree_is_dependency(package))
        package->manifest = json_incref(manifest);
}

bool reading_add_directory(struct reading *reading, const char *location, enum tree_role role,
                           struct error *err)
{
    auto_free char *dir = path_join(reading->tree->root, location);
    auto_json json_t *manifest = role == TREE_ROOT        ? json_incref(reading->project->manifest)
                                 : role == TREE_WORKSPACE ? manifest_read_own(dir, err)
                                                          : reading_manifest(reading, location, err);
    if (!manifest && (role != TREE_LINKED || (err->code != ENOENT && err->code != ENOTDIR)))
        return false;
    struct tree_package *package = reading_add(reading, location, role);
    const char *name = json_text(manifest, "name");
    package->identity.name = str_copy(name && name[0] ? name : path_name(dir));
    package->identity.version = str_copy(json_text(manifest, "version"));
    package->identity.kind = SOURCE_LINK;
    package->identity.source = str_copy(location);
    manifest_add_edges(package, manifest);
    manifest_add_bins(package, manifest);
    if (manifest)
        reading_take_scripts(reading, package, manifest);
    return true;
}

static int compare_packages(const void *a, const void *b)
{
    const struct tree_package *left = a, *right = b;
    return strcmp(left->location, right->location);
}

static int compare_links(const void *a, const void *b)
{
    const struct reading_link *left = a, *right = b;
    return strcmp(left->location, right->location);
}

struct tree_package *reading_resolve(const struct reading *reading, const char *from, const char *name)
{
    auto_free char *candidate = mem_alloc(strlen(from) + sizeof "/node_modules/" + strlen(name), 1);
    for (size_t length = strlen(from);;) {
        stpcpy(stpcpy(mempcpy(candidate, from, length), length ? "/node_modules/" : "node_modules/"), name);
        struct tree_package *package = tree_find(reading->tree, candidate);
        if (package)
            return package;
        const struct reading_link key = {.location = candidate};
        const struct reading_link *link =
            reading->link_count
                ? bsearch(&key, reading->links, reading->link_count, sizeof key, compare_links)
                : NULL;
        if (link)
            return tree_find(reading->tree, link->target);
        const char *slash = memrchr(from, '/', length);
        if (!length || (!slash && str_starts(from, "../")))
            return NULL;
        length = slash ? (size_t)(slash - from) : 0;
    }
}

void reading_point(const struct tree_package *from, struct tree_edge *edge, struct tree_package *to)
{
    edge->to = to;
    /* Any package can have an alias put in a peer's place that the project leaves empty. */
    if (to && !tree_is_dependency(from) &&
        (!tree_edge_is_peer(edge) || spec_kind(edge->spec) != SOURCE_REGISTRY ||
         str_equal(edge->name, to->identity.name)))
        to->direct = true;
}

void reading_connect(struct reading *reading)
{
    struct tree *tree = reading->tree;
    qsort(tree->packages, tree->count, sizeof *tree->packages, compare_packages);
    if (reading->link_count)
        qsort(reading->links, reading->link_count, sizeof *reading->links, compare_links);
    for (size_t i = 0; i < reading->link_count; i++) {
        struct tree_package *package = tree_find(tree, reading->links[i].target);
        if (package)
            strv_add(&package->links, reading->links[i].location);
    }
    tree_foreach (package, tree) {
        if (!package->alias)
            package->alias = str_copy(package->links.count ? tree_location_alias(package->links.items[0])
                                                           : package->identity.name);
        for (size_t i = 0; !tree->mapped && i < package->edge_count; i++)
            reading_point(package, &package->edges[i],
                          reading_resolve(reading, package->location, package->edges[i].name));
    }
}

void reading_drop_scripts(struct tree_package *package)
{
    for (size_t i = 0; i < TREE_EVENTS; i++)
        free(TAKE(package->scripts[i]));
    json_decref(TAKE(package->manifest));
    package->has_scripts = package->needs_prepare = false;
}

void reading_make_stray(struct tree_package *package)
{
    reading_drop_scripts(package);
    tree_free_edges(package);
    tree_free_bins(package);
    package->identity.kind = SOURCE_UNKNOWN;
    package->stray = true;
}

/* A directory that a build only changed was there before it. */
bool reading_is_planted(const struct reading *reading, const struct tree_package *package)
{
    const struct originals *originals =
        package->role == TREE_INSTALLED ? build_that_changed(reading, package->location) : NULL;
    return originals && !S_ISDIR(originals_find(originals, package->location)->was.mode);
}

void reading_drop_planted(struct reading *reading)
{
    const struct tree *tree = reading->tree;
    tree_foreach (package, tree) {
        if (!reading_is_planted(reading, package))
            continue;
        /* Outside a store, the manager may since have put a package of its own in that place. */
        const struct timespec sealed = build_that_changed(reading, package->location)->sealed;
        struct timespec born;
        if (package->identity.checksum && !tree->mapped && !tree_is_in_store(package->location) &&
            (!file_birth_time(reading->root, package->location, &born) || file_time_is_before(sealed, born)))
            tree_doubt(package, "another package's script left a directory in its place");
        else
            reading_make_stray(package);
    }
    tree_foreach (package, tree)
        for (size_t i = 0; i < package->edge_count; i++)
            if (package->edges[i].to && package->edges[i].to->stray)
                package->edges[i].to = NULL;
}

bool reading_missing(const struct reading *reading, const char *file, struct error *err)
{
    const char *root = reading->tree->root, *manager = reading->project->manager->name;
    if (!reading->on_disk)
        error_input(err, "%s has no node_modules and no %s. Run: stockade install", root, file);
    else if (faccessat(reading->root, "node_modules", F_OK, 0) < 0)
        error_input(err, "%s has no node_modules. Run: stockade install", root);
    else
        error_input(err, "%s/%s is missing, so %s has not laid out this node_modules. Run: stockade install",
                    root, file, manager);
    err->code = ENOENT;
    return false;
}

json_t *reading_lockfile(const struct reading *reading, const char *name, lockfile_parser *parse,
                         struct error *err)
{
    json_t *lock = lockfile_read(reading->tree->root, name, parse, err);
    if (lock || err->code != ENOENT)
        return lock;
    /* With some flags a fetch writes no lockfile. No package then counts as the registry's own. */
    if (reading->fetch_began.tv_sec && str_equal(name, reading->project->manager->lockfiles[0]))
        return json_object();
    reading_missing(reading, name, err);
    return NULL;
}

bool reading_check_if_edited(const struct reading *reading, const char *last_written, struct error *err)
{
    const struct project *project = reading->project;
    auto_free char *lockfile = manager_lockfile(project->manager, project->root);
    struct stat lock, last;
    if (!lockfile || stat(lockfile, &lock) < 0 || fstatat(reading->root, last_written, &last, 0) < 0)
        return true;
    const bool older = lock.st_mtim.tv_sec != last.st_mtim.tv_sec
                           ? lock.st_mtim.tv_sec < last.st_mtim.tv_sec
                           : lock.st_mtim.tv_nsec < last.st_mtim.tv_nsec;
    return older || project->manager->check(project, true, err);
}

void reading_free(struct reading *reading)
{
    for (size_t i = 0; i < reading->link_count; i++) {
        free(reading->links[i].location);
        free(reading->links[i].target);
    }
    free(reading->links);
    strv_free(&reading->workspaces);
    marker_builds_free(&reading->builds);
    fd_close(&reading->root);
}
