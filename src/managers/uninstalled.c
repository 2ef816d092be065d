#include "managers/uninstalled.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "policy/semver.h"
#include "tree/manifest.h"

enum script_presence script_presence_of(const struct tree_package *package)
{
    if (!package->identity.commands_unknown)
        return package->has_scripts || package->needs_prepare ? SCRIPTS_SOME : SCRIPTS_NONE;
    if (package->promise == TREE_PROMISES_SOME)
        return SCRIPTS_SOME;
    /* No lockfile announces what prepares a git dependency. */
    return package->promise == TREE_PROMISES_NONE && package->identity.kind != SOURCE_GIT ? SCRIPTS_NONE
                                                                                          : SCRIPTS_UNKNOWN;
}

const char *script_presence_name(enum script_presence presence)
{
    static const char *const names[] = {
        [SCRIPTS_UNKNOWN] = "unknown", [SCRIPTS_NONE] = "none", [SCRIPTS_SOME] = "some"};
    return names[presence];
}

const char *uninstalled_location(const struct tree_package *package)
{
    const bool made_up = package->identity.commands_unknown && package->location &&
                         str_starts(package->location, "node_modules/.locked/");
    return made_up ? NULL : package->location;
}

/*
 * Most readers give a directory the identity of the lockfile's entry for its place, so one that is out of
 * date passes for the new release. Gives the version that it has, or NULL if that is the entry's. The caller
 * frees.
 */
static char *other_version(const struct tree *tree, const struct tree_package *package)
{
    if (package->archive || package->stray)
        return NULL;
    auto_free char *dir = tree_path(tree, package), *file = path_join(dir, "package.json");
    struct error unreadable; /* then nothing speaks against the lockfile */
    auto_json json_t *manifest = json_incref(package->manifest) ?: manifest_read_leniently(file, &unreadable);
    const char *version = json_text(manifest, "version");
    struct semver claimed, locked;
    if (!version || !package->identity.version)
        return str_copy(version);
    return semver_parse(version, &claimed) && semver_parse(package->identity.version, &locked) &&
                   semver_compare(&claimed, &locked) != 0
               ? str_copy(version)
               : NULL;
}

/* A lockfile may know a package that is not the registry's by its source alone. */
static bool is_same_release(const struct identity *installed, const struct identity *locked)
{
    const bool by_source = locked->kind == SOURCE_GIT || locked->kind == SOURCE_TARBALL ||
                           locked->kind == SOURCE_FILE || !locked->version;
    return (!locked->version || str_equal(installed->version, locked->version)) &&
           (!by_source || str_equal(installed->source, locked->source)) &&
           checksum_compare(installed->checksum, locked->checksum) != CHECKSUM_DIFFERENT;
}

/* The installed packages of each name, as chains of indices that end in 0, the root's. */
struct name_index {
    struct strset names;
    size_t *first, *next;
};

static void name_index_free(struct name_index *index)
{
    strset_free(&index->names);
    free(index->first);
    free(index->next);
}

static void index_installed(const struct tree *tree, struct uninstalled *found, struct name_index *index)
{
    index->first = mem_alloc(tree->count, sizeof *index->first);
    index->next = mem_alloc(tree->count, sizeof *index->next);
    for (size_t i = 1; i < tree->count; i++) {
        const struct tree_package *package = &tree->packages[i];
        found->stale[i].is_stale =
            package->role == TREE_INSTALLED && package->identity.kind != SOURCE_BUNDLED;
        if (package->role != TREE_INSTALLED || package->stray || !package->identity.name ||
            (found->stale[i].version = other_version(tree, package)))
            continue;
        strset_add(&index->names, package->identity.name);
        size_t *first = &index->first[strset_find(&index->names, package->identity.name)];
        index->next[i] = *first;
        *first = i;
    }
}

static void compare(const struct tree *tree, struct uninstalled *found)
{
    AUTO(name_index_free) struct name_index index = {0};
    index_installed(tree, found, &index);
    tree_foreach (locked, &found->locked) {
        const size_t name = strset_find(&index.names, locked->identity.name);
        bool held = locked->role != TREE_INSTALLED;
        for (size_t i = name == STRSET_ABSENT ? 0 : index.first[name]; i; i = index.next[i]) {
            if (is_same_release(&tree->packages[i].identity, &locked->identity)) {
                held = true;
                found->stale[i].is_stale = false;
            }
        }
        if (!held)
            *MEM_APPEND(found->packages, found->count) = locked;
    }
}

static bool has_target(const struct tree *tree, const struct tree_package *own, const char *name)
{
    const struct tree_package *same = tree->count ? tree_find(tree, own->location) : NULL;
    for (size_t i = 0; same && i < same->edge_count; i++)
        if (same->edges[i].to && str_equal(same->edges[i].name, name))
            return true;
    return false;
}

static void list_unlocked(const struct tree *tree, struct uninstalled *found)
{
    auto_strset struct strset workspaces = {0};
    tree_foreach (own, tree)
        if (!tree_is_dependency(own))
            strset_add(&workspaces, own->identity.name);
    tree_foreach (own, tree)
        for (size_t i = 0; !tree_is_dependency(own) && i < own->edge_count; i++) {
            const struct tree_edge *edge = &own->edges[i];
            if (!edge->to && !tree_edge_is_peer(edge) && !strset_has(&workspaces, edge->name) &&
                !has_target(&found->locked, own, edge->name))
                strv_add(&found->unlocked, edge->name);
        }
    strv_sort_unique(&found->unlocked);
}

bool uninstalled_find(const struct project *project, const struct tree *tree, struct uninstalled *found,
                      struct error *err)
{
    auto_free char *lockfile = manager_lockfile(project->manager, project->root);
    *found = (struct uninstalled){
        .tree = tree, .stale = mem_alloc(tree->count, sizeof *found->stale), .tree_count = tree->count};
    tree_foreach (package, tree)
        if (package->identity.commands_unknown)
            *MEM_APPEND(found->packages, found->count) = package;
    if (lockfile && !found->count) {
        if (!tree_read(project, &(struct tree_options){.mode = TREE_LOCKED}, &found->locked, err))
            return false;
        found->tree = &found->locked;
        compare(tree, found);
    }
    list_unlocked(tree, found);
    return true;
}

void uninstalled_free(struct uninstalled *found)
{
    for (size_t i = 0; i < found->tree_count; i++)
        free(found->stale[i].version);
    free(found->stale);
    free(found->packages);
    tree_free(&found->locked);
    strv_free(&found->unlocked);
    *found = (struct uninstalled){0};
}
