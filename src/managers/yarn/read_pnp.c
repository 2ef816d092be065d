#include "managers/yarn/read_pnp.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/formats/zip.h"
#include "managers/yarn/pnp_map.h"
#include "os/disk_path.h"
#include "os/mapping.h"
#include "stage/metadata.h"
#include "tree/manifest.h"
#include "tree/registry_origin.h"
#include "tree/spec.h"

#include <string.h>

/* A package of the map that the project reaches. */
struct node {
    const json_t *mapped;
    const json_t *entry; /* of the lockfile, or NULL */
    char *key;           /* the locator that the lockfile has for it */
    char *name;
    enum tree_role role;
    char
        *location; /* NULL if Yarn has left it out. Several nodes can stand for one directory of the user's */
    char *archive;
};

struct survey {
    struct reading *reading;
    const struct match_rules *rules;
    const json_t *lock;
    struct pnp_map map;
    struct strset locators;
    struct node *nodes; /* at the locators' indices */
    size_t count;
};

static void survey_free(struct survey *survey)
{
    for (struct node *node = survey->nodes; node < survey->nodes + survey->count; node++) {
        free(node->key);
        free(node->name);
        free(node->location);
        free(node->archive);
    }
    free(survey->nodes);
    strset_free(&survey->locators);
    pnp_map_free(&survey->map);
}

static void reach(struct survey *survey, const char *locator)
{
    const json_t *mapped = locator ? json_object_get(survey->map.packages, locator) : NULL;
    if (!mapped || !strset_add(&survey->locators, locator))
        return;
    struct node *node = MEM_APPEND(survey->nodes, survey->count);
    const char *reference;
    node->mapped = mapped;
    node->key = pnp_map_locked_locator(locator);
    node->entry = json_object_get(json_object_get(survey->lock, "entries"), node->key);
    node->name = spec_split(node->key, &reference);
    node->role = str_equal(json_text(mapped, "linkType"), "HARD") ? TREE_INSTALLED
                 : str_starts(reference, "workspace:")            ? TREE_WORKSPACE
                                                                  : TREE_LINKED;
}

static void reach_all(struct survey *survey)
{
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(survey->map.state, "dependencyTreeRoots"), index, item) {
        auto_free char *locator =
            str_format("%s@%s", json_text(item, "name") ?: "", json_text(item, "reference") ?: "");
        reach(survey, locator);
    }
    for (size_t next = 0; next < survey->count; next++) {
        json_array_foreach (json_object_get(survey->nodes[next].mapped, "packageDependencies"), index, item) {
            auto_free char *target = pnp_map_target(item);
            reach(survey, target);
        }
    }
}

/* Yarn maps a package for another machine, and does not fetch it. */
static bool leave_out(const struct survey *survey, struct node *node, struct error *err)
{
    free(TAKE(node->location));
    if (json_text(node->entry, "conditions"))
        return true;
    error_input(err,
                "%s/" PNP_RUNTIME " lists %s, which Yarn has not put on this disk. Run: stockade install",
                survey->reading->tree->root, node->key);
    err->code = ENOENT;
    return false;
}

static bool locate_installed(const struct survey *survey, struct node *node, struct error *err)
{
    const char *root = survey->reading->tree->root;
    auto_free char *real = pnp_map_real_location(node->location), *entry = tree_store_entry(node->location),
                   *tail = str_format("/node_modules/%s", node->name);
    auto_free char *holder = str_ends(real, tail) ? str_copy_n(real, strlen(real) - strlen(tail)) : NULL;
    const bool unplugged = holder && str_starts(holder, UNPLUGGED_DIR "/") && str_equal(holder, entry);
    if (!spec_is_name(node->name) || !holder || !(unplugged || str_ends(holder, ".zip")))
        return error_input(err,
                           "%s/" PNP_RUNTIME
                           " has %s at %s, which is neither in an archive nor in " UNPLUGGED_DIR
                           ". Remove pnpUnpluggedFolder from Yarn's settings, then run: stockade install",
                           root, node->key, node->location);
    if (!unplugged) {
        node->archive = path_join(root, holder);
        path_clean(node->archive);
        return path_exists(node->archive) || leave_out(survey, node, err);
    }
    auto_fd int dir = path_open_beneath(survey->reading->root, node->location, OPEN_HANDLE | O_DIRECTORY, 0);
    if (dir < 0 && errno != ENOENT)
        return error_input(err,
                           "a link or a file lies on the way to %s/%s. Remove it, then run: stockade install",
                           root, node->location);
    return dir >= 0 || leave_out(survey, node, err);
}

static bool locate(const struct survey *survey, struct node *node, struct error *err)
{
    node->location = pnp_map_location(node->mapped);
    if (node->role == TREE_INSTALLED)
        return locate_installed(survey, node, err);
    auto_free char *virtual = TAKE(node->location), *real = pnp_map_real_location(virtual);
    auto_free char *path = path_join(survey->reading->tree->root, real);
    path_clean(path);
    node->location = reading_link_target(survey->reading, path);
    /* Yarn leads a package's own `link:` into that package's archive, where there is no such directory. */
    return node->location || node->role == TREE_LINKED || leave_out(survey, node, err);
}

/* Only to learn of scripts, which cannot run there. */
static bool read_archive(const struct node *node, struct tree_package *package, struct error *err)
{
    auto_mapping struct mapping mapping = {0};
    if (!mapping_open(&mapping, open(node->archive, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))
        return error_of(err, ERROR_INPUT, errno, "%s", node->archive);
    const struct zip zip = {mapping.bytes, mapping.length};
    auto_free char *file = str_format("node_modules/%s/package.json", node->name),
                   *gyp = str_format("node_modules/%s/binding.gyp", node->name);
    size_t size;
    auto_free char *text = zip_read(&zip, file, &size, err);
    if (!text && err->code != ENOENT) {
        const struct error cause = *err;
        return error_input(err, "%s: %s. Remove it, then run: stockade install", node->archive, cause.text);
    }
    struct error unparsed; /* Yarn finds no scripts there either */
    auto_json json_t *manifest = text ? manifest_parse_leniently(file, text, size, &unparsed) : NULL;
    manifest_take_claim(package, manifest);
    manifest_add_scripts(package, manifest, zip_has(&zip, gyp));
    package->manifest = package->has_scripts ? TAKE(manifest) : NULL;
    package->archive = str_copy(node->archive);
    return true;
}

/* Yarn takes the bins from the lockfile too. */
static bool add_installed(const struct survey *survey, const struct node *node, struct error *err)
{
    struct tree_package *package = reading_add(survey->reading, node->location, TREE_INSTALLED);
    if (!survey->rules->describe(survey->lock, node->key, &package->identity)) {
        package->identity.name = str_copy(node->name);
        tree_doubt(package, "the lockfile has no entry for it");
    }
    manifest_add_bins(package, node->entry);
    if (node->archive)
        return read_archive(node, package, err);
    auto_json json_t *manifest = reading_manifest(survey->reading, node->location, err);
    if (manifest)
        reading_take_scripts(survey->reading, package, manifest);
    return manifest || err->code == ENOENT;
}

/* A workspace that is not in the tree yet is one that another workspace lists. */
static bool add_packages(const struct survey *survey, struct error *err)
{
    struct reading *reading = survey->reading;
    auto_strset struct strset added = {0};
    for (const struct node *node = survey->nodes; node < survey->nodes + survey->count; node++) {
        if (!node->location || reading_is_project_dir(reading, node->location) ||
            !strset_add(&added, node->location))
            continue;
        if (!(node->role == TREE_INSTALLED ? add_installed(survey, node, err)
                                           : reading_add_directory(reading, node->location, node->role, err)))
            return false;
        if (node->role == TREE_LINKED)
            reading_drop_scripts(&reading->tree->packages[reading->tree->count - 1]);
    }
    return true;
}

static bool is_optional(const json_t *entry, const char *field, const char *name)
{
    return json_is_true(json_object_get(json_object_get(json_object_get(entry, field), name), "optional"));
}

/* A dependency that the entry lacks is from `packageExtensions`, the project's or Yarn's own. */
static struct tree_edge edge_from_entry(const struct node *node, const char *name)
{
    auto_strv struct strv peers = {0};
    json_to_strv(json_object_get(node->mapped, "packagePeers"), &peers);
    const char *own = json_text(json_object_get(node->entry, "dependencies"), name),
               *wanted = json_text(json_object_get(node->entry, "peerDependencies"), name);
    struct tree_edge edge = {.name = str_copy(name), .spec = str_copy(own ?: wanted ?: "*"), .locked = str_copy(own)};
    if (own || !strv_has(&peers, name))
        edge.kind =
            is_optional(node->entry, "dependenciesMeta", name) ? TREE_EDGE_OPTIONAL : TREE_EDGE_REQUIRED;
    if (strv_has(&peers, name))
        edge.kind = wanted && !is_optional(node->entry, "peerDependenciesMeta", name)
                        ? TREE_EDGE_PEER
                        : TREE_EDGE_PEER_OPTIONAL;
    return edge;
}

static struct tree_edge *edge_named(struct tree_package *package, const struct node *node, const char *name)
{
    for (size_t i = 0; i < package->edge_count; i++)
        if (str_equal(package->edges[i].name, name))
            return &package->edges[i];
    struct tree_edge *edge = MEM_APPEND(package->edges, package->edge_count);
    *edge = edge_from_entry(node, name);
    return edge;
}

/* A package's list has the package itself too. */
static void connect_node(const struct survey *survey, size_t at)
{
    const struct tree *tree = survey->reading->tree;
    const struct node *node = &survey->nodes[at];
    struct tree_package *package = tree_find(tree, node->location);
    size_t index;
    const json_t *dependency;
    json_array_foreach (json_object_get(node->mapped, "packageDependencies"), index, dependency) {
        const char *name = json_string_value(json_array_get(dependency, 0)) ?: "";
        auto_free char *target = pnp_map_target(dependency);
        const size_t found = target ? strset_find(&survey->locators, target) : STRSET_ABSENT;
        manifest_check_name(package, name);
        if (found == at || !spec_is_name(name))
            continue;
        struct tree_edge *edge = edge_named(package, node, name);
        if (!edge->to && found != STRSET_ABSENT && survey->nodes[found].location)
            reading_point(package, edge, tree_find(tree, survey->nodes[found].location));
    }
}

/*
 * A package lies under its real name. It has an alias if nothing asks for it by that name; the project's own
 * word for it comes first.
 */
static void take_aliases(const struct tree *tree)
{
    auto_free int *ranks = mem_alloc(tree->count, sizeof *ranks);
    tree_foreach (from, tree) {
        for (size_t i = 0; i < from->edge_count; i++) {
            struct tree_package *to = from->edges[i].to;
            if (!to || !tree_is_dependency(to))
                continue;
            const int rank =
                (tree_is_dependency(from) ? 1 : 3) + str_equal(from->edges[i].name, to->identity.name);
            if (rank <= ranks[to - tree->packages])
                continue;
            ranks[to - tree->packages] = rank;
            free(to->alias);
            to->alias = str_copy(from->edges[i].name);
        }
    }
}

bool read_pnp(struct reading *reading, const struct match_rules *rules, const json_t *lock, struct error *err)
{
    AUTO(survey_free) struct survey survey = {.reading = reading, .rules = rules, .lock = lock};
    struct tree *tree = reading->tree;
    if (!pnp_map_read(&survey.map, tree->root, err))
        return false;
    reach_all(&survey);
    for (size_t i = 0; i < survey.count; i++)
        if (!locate(&survey, &survey.nodes[i], err))
            return false;
    tree->mapped = true;
    if (!add_packages(&survey, err))
        return false;
    reading_connect(reading);
    for (size_t i = 0; i < survey.count; i++)
        if (survey.nodes[i].location)
            connect_node(&survey, i);
    take_aliases(tree);
    match_derive_flags(tree);
    registry_origin_check_locked(tree);
    return true;
}
