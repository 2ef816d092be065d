#include "managers/block/edges.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/formats/lockfile.h"
#include "managers/formats/yaml.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/yarn.h"
#include "tree/spec.h"

#include <string.h>

static const char *const groups[] = {"dependencies", "optionalDependencies", "peerDependencies"};

/* "NAME@VERSION"; or for a key with no version in it, "NAME". The caller frees. */
static char *release_in(const char *locator)
{
    const char *rest;
    char *name = spec_split(locator, &rest);
    auto_free char *version = str_copy_n(rest, strcspn(rest, "("));
    if (spec_kind(version) != SOURCE_REGISTRY)
        return name;
    auto_free char *own = name;
    return str_format("%s@%s", own, version);
}

static char *pnpm_release(const char *key, const json_t *entry)
{
    (void)entry;
    return release_in(key);
}

static char *bun_release(const char *key, const json_t *entry)
{
    return release_in(json_string_value(json_array_get(entry, 0)) ?: key);
}

static char *yarn_release(const char *key, const json_t *entry)
{
    const char *spec, *locator = json_text(entry, "resolution");
    auto_free char *name = spec_split(locator ?: key, &spec),
                   *real = locator ? NULL : spec_registry_name(name, spec);
    return str_format("%s@%s", real ?: name, json_text(entry, "version") ?: "");
}

/* Each of these gives the key of a dependency's entry. An alias is a whole key. */
static char *pnpm_target(const json_t *entries, const char *from, const char *name, const char *reference)
{
    (void)from;
    return json_object_get(entries, reference) ? str_copy(reference) : str_format("%s@%s", name, reference);
}

static char *yarn_target(const json_t *entries, const char *from, const char *name, const char *spec)
{
    (void)from;
    auto_free char *plain = str_format("%s@%s", name, spec);
    return json_object_get(entries, plain) ? TAKE(plain) : str_format("%s@npm:%s", name, spec);
}

static char *bun_target(const json_t *entries, const char *from, const char *name, const char *spec)
{
    (void)spec;
    auto_free char *above = str_copy(from);
    for (char *slash = strchr(above, '\0'); slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        auto_free char *key = path_join(above, name);
        if (path_name(above)[0] != '@' && json_object_get(entries, key))
            return TAKE(key);
    }
    return str_copy(name);
}

static const struct format {
    const struct manager *manager;
    lockfile_parser *parse;
    const char *section; /* with the entries; NULL if the file is all entries */
    char *(*release)(const char *key, const json_t *entry);
    char *(*target)(const json_t *entries, const char *from, const char *name, const char *spec);
    bool lists_keys; /* a key is several, with commas between */
} formats[] = {
    {&pnpm_manager, yaml_parse, "snapshots", pnpm_release, pnpm_target, false},
    {&yarn1_manager, yarn1_parse_lockfile, NULL, yarn_release, yarn_target, false},
    {&yarn4_manager, yaml_parse, NULL, yarn_release, yarn_target, true},
    {&bun_manager, bun_parse_lockfile, "packages", bun_release, bun_target, false},
};

struct graph {
    const struct format *format;
    struct tree *tree;
    json_t *entries; /* by each key */
    json_t *indices; /* by "NAME@VERSION" and by "NAME": an array of indices in the tree */
};

static void add_index(json_t *indices, const char *key, size_t index)
{
    if (!json_object_get(indices, key))
        json_object_set_new_nocheck(indices, key, json_array());
    json_array_append_new(json_object_get(indices, key), json_integer((json_int_t)index));
}

/* A name alone tells only if the lockfile has one package of that name. */
static const json_t *find_packages(const struct graph *graph, const char *key, const char *name)
{
    const json_t *entry = json_object_get(graph->entries, key);
    auto_free char *release = entry ? graph->format->release(key, entry) : str_copy(name);
    const json_t *found = json_object_get(graph->indices, release);
    return strchr(release + (release[0] == '@'), '@') || json_array_size(found) == 1 ? found : NULL;
}

static struct tree_package *package_at(const struct graph *graph, const json_t *indices, size_t at)
{
    return &graph->tree->packages[json_integer_value(json_array_get(indices, at))];
}

static void connect_group(const struct graph *graph, const char *key, json_t *group, bool peers)
{
    const json_t *from = find_packages(graph, key, key), *spec;
    const char *name;
    json_object_foreach (group, name, spec) {
        auto_free char *target =
            graph->format->target(graph->entries, key, name, json_string_value(spec) ?: "");
        /* Only Bun installs a peer that no entry lists as a dependency. */
        const json_t *to =
            !peers || graph->format->manager == &bun_manager ? find_packages(graph, target, name) : NULL;
        for (size_t i = 0; to && i < json_array_size(from); i++) {
            struct tree_package *package = package_at(graph, from, i);
            *MEM_APPEND(package->edges, package->edge_count) =
                (struct tree_edge){str_copy(name), str_copy("*"), .to = package_at(graph, to, 0)};
        }
    }
}

/* Bun's entry is an array, with one object in it. */
static json_t *details_of(json_t *entry)
{
    size_t index;
    json_t *item;
    json_array_foreach (entry, index, item)
        if (json_is_object(item))
            return item;
    return entry;
}

static json_t *read_entries(const struct format *format, const char *root)
{
    struct error changed; /* it has just been read */
    auto_json json_t *lock = lockfile_read(root, format->manager->lockfiles[0], format->parse, &changed);
    json_t *listed = format->section ? json_object_get(lock, format->section) : lock, *entry;
    if (!format->lists_keys)
        return json_incref(listed);
    json_t *entries = json_object();
    const char *key;
    json_object_foreach (listed, key, entry) {
        auto_strv struct strv keys = {0};
        strv_split(&keys, key, ',');
        strv_foreach (each, &keys)
            json_object_set(entries, each + strspn(each, " "), entry);
    }
    return entries;
}

void block_edges_connect(const struct project *project, struct tree *locked)
{
    const struct format *format = formats;
    while (format->manager != project->manager)
        if (++format == formats + COUNT_OF(formats))
            return;
    auto_json json_t *entries = read_entries(format, project->root), *indices = json_object();
    const struct graph graph = {format, locked, entries, indices};
    tree_foreach (package, locked) {
        auto_free char *release =
            str_format("%s@%s", package->identity.name, package->identity.version ?: "");
        if (package->role != TREE_INSTALLED)
            continue;
        add_index(indices, release, (size_t)(package - locked->packages));
        add_index(indices, package->identity.name, (size_t)(package - locked->packages));
    }
    const char *key;
    json_t *entry;
    json_object_foreach (entries, key, entry)
        for (size_t i = 0; i < COUNT_OF(groups); i++)
            connect_group(&graph, key, json_object_get(details_of(entry), groups[i]),
                          str_starts(groups[i], "peer"));
}
