#include "npm/reading.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "npm/manager.h"
#include "npm/manifest.h"
#include "npm/spec.h"

#include <limits.h>
#include <string.h>

const char *location_alias(const char *location)
{
    const char *name = str_after(location, "node_modules/");
    for (const char *at = location; (at = strstr(at, "/node_modules/")); at++)
        name = at + strlen("/node_modules/");
    return name && spec_is_name(name) ? name : NULL;
}

struct tree_package *reading_add(struct reading *reading, const char *location, enum tree_role role)
{
    struct tree_package *package = MEM_APPEND(reading->tree->packages, reading->tree->count);
    package->location = str_copy(location);
    package->role = role;
    package->alias = str_copy(location_alias(location));
    return package;
}

void reading_add_link(struct reading *reading, const char *location, const char *target)
{
    struct reading_link *link = MEM_APPEND(reading->links, reading->link_count);
    link->location = str_copy(location);
    link->target = str_copy(target);
}

static int compare_texts(const void *a, const void *b)
{
    const char *const *left = a, *const *right = b;
    return strcmp(*left, *right);
}

bool reading_is_own(const struct reading *reading, const char *location)
{
    const struct strv *own = &reading->workspaces;
    return !location[0] ||
           (own->count && bsearch(&location, own->items, own->count, sizeof(char *), compare_texts));
}

json_t *reading_manifest(const struct reading *reading, const char *location, struct error *err)
{
    auto_free char *path = str_format("%s/%s/package.json", reading->tree->root, location);
    return manifest_read_leniently(path, err);
}

/* Only the birth time tells: a script's own writes renew the others. */
static bool is_fresh(const struct reading *reading, const char *location)
{
    const struct timespec *began = &reading->fetch_began;
    struct statx status;
    if (!began->tv_sec || statx(reading->root, location, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) < 0 ||
        !(status.stx_mask & STATX_BTIME))
        return false;
    return status.stx_btime.tv_sec > began->tv_sec ||
           (status.stx_btime.tv_sec == began->tv_sec && status.stx_btime.tv_nsec > began->tv_nsec);
}

void reading_take_scripts(const struct reading *reading, struct tree_package *package, json_t *manifest)
{
    auto_free char *gyp = str_format("./%s/binding.gyp", package->location);
    manifest_add_scripts(package, manifest, faccessat(reading->root, gyp, F_OK, 0) == 0);
    if (package->has_scripts || package->needs_prepare || !tree_is_dependency(package))
        package->manifest = json_incref(manifest);
    package->fresh =
        package->manifest && package->role == TREE_INSTALLED && is_fresh(reading, package->location);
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
    char candidate[PATH_MAX];
    for (size_t length = strlen(from);;) {
        snprintf(candidate, sizeof candidate, "%.*s%snode_modules/%s", (int)length, from, length ? "/" : "",
                 name);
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
            package->alias = str_copy(package->links.count ? location_alias(package->links.items[0])
                                                           : package->identity.name);
        for (struct tree_edge *edge = package->edges; edge && edge < package->edges + package->edge_count;
             edge++) {
            edge->to = reading_resolve(reading, package->location, edge->name);
            if (edge->to && !tree_is_dependency(package))
                edge->to->direct = true;
        }
    }
}

void reading_doubt(struct tree_package *package, const char *why)
{
    package->identity.kind = SOURCE_UNKNOWN;
    if (!package->doubt)
        package->doubt = why;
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
    /* With some flags a fetch writes no lockfile. Nothing then vouches for any package. */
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
    fd_close(&reading->root);
}
