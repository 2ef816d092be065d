#include "managers/read/match_lockfile.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/read/scan_modules.h"
#include "managers/settings.h"
#include "policy/semver.h"
#include "tree/manifest.h"
#include "tree/registry_origin.h"
#include "tree/spec.h"

#include <string.h>

struct match {
    struct reading *reading;
    const struct match_rules *rules;
    json_t *lock;
    struct strv bundlers;
    char **keys;   /* for each package, the key of its entry once it is matched */
    size_t *queue; /* of packages, each at most once */
    size_t queued;
    bool *seen; /* for each package, whether it has been queued */
};

static void match_free(struct match *match)
{
    for (size_t i = 0; match->keys && i < match->reading->tree->count; i++)
        free(match->keys[i]);
    free(match->keys);
    free(match->queue);
    free(match->seen);
    strv_free(&match->bundlers);
}

void match_describe_locator(const char *locator, struct identity *identity)
{
    const char *rest;
    struct semver version;
    identity->name = spec_split(locator, &rest);
    if (semver_parse(rest, &version)) {
        identity->kind = SOURCE_REGISTRY;
        identity->version = str_copy(rest);
        return;
    }
    identity->kind = spec_kind(rest) == SOURCE_REGISTRY ? SOURCE_UNKNOWN : spec_kind(rest);
    identity->source = str_copy(rest);
}

/* pnpm and Bun name a store's entry after its package. Another directory in it is some script's work. */
static bool fits_store_entry(const struct tree_package *package)
{
    auto_free char *private = tree_private_dir(package);
    auto_free char *start = str_format("%s@", package->identity.name);
    if (strchr(start, '/'))
        *strchr(start, '/') = '+';
    return !private || str_starts(path_name(private), start);
}

/* The identity in the lockfile replaces the one that the package claims. */
static void take_identity(struct tree_package *package, struct identity *locked)
{
    const struct identity claimed = package->identity;
    package->identity = *locked;
    *locked = claimed;
    if (!package->identity.version)
        package->identity.version = TAKE(locked->version);
    if (package->identity.kind == SOURCE_REGISTRY && !fits_store_entry(package))
        tree_doubt(package, "it lies in another package's directory");
}

static bool same_package(const struct identity *a, const struct identity *b)
{
    return a->kind == b->kind && str_equal(a->name, b->name) &&
           (a->kind == SOURCE_REGISTRY ? str_equal(a->version, b->version) : str_equal(a->source, b->source));
}

/* A git source decides `needs_prepare`. Git dependencies are few, so their package.json is read again. */
static bool reread_scripts(const struct reading *reading, struct tree_package *package, struct error *err)
{
    auto_json json_t *manifest = reading_manifest(reading, package->location, err);
    if (!manifest)
        return err->code == ENOENT;
    reading_drop_scripts(package);
    reading_take_scripts(reading, package, manifest);
    return true;
}

static void enqueue(struct match *match, const struct tree_package *package)
{
    const size_t index = (size_t)(package - match->reading->tree->packages);
    if (!match->seen[index])
        match->queue[match->queued++] = index;
    match->seen[index] = true;
}

/* The manager goes by the dependencies that the registry lists, which may differ from the tarball's. */
static void add_locked_edges(const struct match *match, struct tree_package *package, json_t *group,
                             enum tree_edge_kind kind)
{
    const char *name;
    const json_t *value;
    json_object_foreach (group, name, value) {
        auto_free char *spec = match->rules->spec_of
                                   ? match->rules->spec_of(match->lock, name, json_string_value(value) ?: "*")
                                   : str_format("%s", json_string_value(value) ?: "*");
        manifest_check_name(package, name);
        if (!spec_is_name(name))
            continue;
        size_t at = 0;
        while (at < package->edge_count && !str_equal(package->edges[at].name, name))
            at++;
        if (at == package->edge_count)
            *MEM_APPEND(package->edges, package->edge_count) =
                (struct tree_edge){.name = str_copy(name),
                                   .spec = str_copy(spec_is_local(spec) ? "*" : spec),
                                   .kind = kind,
                                   .to = reading_resolve(match->reading, package->location, name)};
        if (!package->edges[at].locked || spec_is_local(spec)) {
            free(package->edges[at].locked);
            package->edges[at].locked = str_copy(spec);
        }
    }
}

/*
 * Edges decide what a grant reaches, so only those that the entry has are kept. Optional peers are exempt,
 * since few lockfiles record them all.
 */
static void restrict_edges_to_entry(const struct match *match, struct tree_package *package, const char *key)
{
    const struct match_rules *rules = match->rules;
    json_t *required = rules->group(match->lock, key, "dependencies"),
           *optional = rules->group(match->lock, key, "optionalDependencies"),
           *peers = rules->group(match->lock, key, "peerDependencies");
    add_locked_edges(match, package, required, TREE_EDGE_REQUIRED);
    add_locked_edges(match, package, optional, TREE_EDGE_OPTIONAL);
    for (size_t i = 0; i < package->edge_count; i++) {
        struct tree_edge *edge = &package->edges[i];
        const bool own = edge->kind == TREE_EDGE_REQUIRED || edge->kind == TREE_EDGE_OPTIONAL;
        if (json_object_get(peers, edge->name)) {
            if (own)
                edge->kind = edge->kind == TREE_EDGE_OPTIONAL ? TREE_EDGE_PEER_OPTIONAL : TREE_EDGE_PEER;
        } else if (edge->to && !edge->locked && edge->kind != TREE_EDGE_PEER_OPTIONAL &&
                   (own || !rules->omits_peers) && tree_holder(match->reading->tree, edge->to) != package) {
            edge->to = NULL;
        }
    }
}

/* A script can also leave a link where Node looks for its dependency, to any directory of the project. */
static bool is_diverted(const struct tree_edge *edge, const struct identity *locked)
{
    const char *place = tree_location_alias(edge->to->location);
    if (edge->to->role != TREE_INSTALLED)
        return locked->kind == SOURCE_REGISTRY;
    return !str_equal(place, edge->name) && !str_equal(place, locked->name) &&
           locked->kind == SOURCE_REGISTRY;
}

static bool match_edge(struct match *match, const struct tree_package *from, struct tree_edge *edge,
                       struct error *err)
{
    const struct tree *tree = match->reading->tree;
    struct tree_package *to = edge->to;
    const struct tree_package *holder = tree_holder(tree, to);
    const struct match_step step = {match->reading,
                                    match->lock,
                                    from,
                                    match->keys[from - tree->packages],
                                    edge,
                                    holder,
                                    holder ? match->keys[holder - tree->packages] : NULL,
                                    holder && strv_has(&match->bundlers, holder->location)};
    auto_free char *key = match->rules->lookup(&step);
    auto_identity struct identity locked = {0};
    char **known = &match->keys[to - tree->packages];
    if (match->rules->keyless)
        enqueue(match, to);
    if (!key || str_equal(key, *known) || !match->rules->describe(match->lock, key, &locked))
        return true;
    if (to->role == TREE_LINKED && locked.kind == SOURCE_REGISTRY && tree_location_alias(to->location))
        return error_input(err,
                           "%s is in a store that other projects share, %s, where no script may run. "
                           "Remove node_modules, then run: stockade install",
                           edge->name, to->location);
    if (from->role == TREE_INSTALLED && is_diverted(edge, &locked))
        edge->to = NULL;
    if (!edge->to || to->role != TREE_INSTALLED || locked.kind == SOURCE_BUNDLED)
        return true;
    if (*known) {
        if (to->identity.kind == SOURCE_REGISTRY && !same_package(&to->identity, &locked))
            tree_doubt(to, "two different entries of the lockfile lead to it");
        return true;
    }
    take_identity(to, &locked);
    const char *doubt =
        match->rules->doubt && to->identity.kind == SOURCE_REGISTRY ? match->rules->doubt(&step) : NULL;
    if (doubt)
        tree_doubt(to, doubt);
    if (to->identity.kind == SOURCE_GIT && !reread_scripts(match->reading, to, err))
        return false;
    restrict_edges_to_entry(match, to, key);
    to->lock_key = str_copy(key);
    *known = TAKE(key);
    enqueue(match, to);
    return true;
}

static bool match_edges(struct match *match, struct error *err)
{
    const struct tree *tree = match->reading->tree;
    match->keys = mem_alloc(tree->count, sizeof *match->keys);
    match->queue = mem_alloc(tree->count, sizeof *match->queue);
    match->seen = mem_alloc(tree->count, sizeof *match->seen);
    tree_foreach (package, tree)
        if (!tree_is_dependency(package))
            enqueue(match, package);
    for (size_t next = 0; next < match->queued; next++) {
        struct tree_package *from = &tree->packages[match->queue[next]];
        for (size_t i = 0; i < from->edge_count; i++)
            if (from->edges[i].to && !match_edge(match, from, &from->edges[i], err))
                return false;
    }
    return true;
}

static bool has_allowed_kind(const void *context, const struct tree_package *from,
                             const struct tree_edge *edge)
{
    (void)from;
    const unsigned *barred = context;
    return !(*barred & 1U << edge->kind);
}

/*
 * Flags the packages that the project reaches without the edge kinds in the bit set `barred`. The caller
 * frees.
 */
static bool *reach_without(const struct tree *tree, unsigned barred)
{
    return tree_closure(tree, NULL, has_allowed_kind, &barred);
}

/* The manager did not act on a bundled package's specs, so it depends only on what came with it. */
static void mark_bundled(struct tree_package *package, const struct tree_package *holder)
{
    registry_origin_set_bundled(package, holder);
    reading_drop_scripts(package);
    free(TAKE(package->bad_name));
    for (size_t i = 0; i < package->edge_count; i++) {
        struct tree_edge *edge = &package->edges[i];
        if (edge->to && !path_below(edge->to->location, holder->location) && !tree_edge_is_peer(edge))
            edge->to = NULL;
        free(edge->spec);
        edge->spec = str_copy("*");
    }
}

static void mark_unlocked(struct tree_package *package)
{
    tree_doubt(package, "the lockfile has no entry for it");
    for (size_t i = 0; i < package->edge_count; i++)
        if (!tree_edge_is_peer(&package->edges[i]))
            package->edges[i].locked = str_copy(package->edges[i].spec);
}

/*
 * A directory with no entry is linked, or stale, or came in a tarball, or is newer than the lockfile. The
 * managers that use this file run the scripts of the last kind only.
 */
static void classify_unmatched(const struct match *match)
{
    const struct tree *tree = match->reading->tree;
    auto_free bool *needed = reach_without(tree, 0);
    const struct project *project = match->reading->project;
    /* No file names what was added with --no-save. */
    if (json_is_false(manager_option(project, "save")))
        strv_foreach (spec, &project->specs)
            tree_flag_named(tree, spec, needed);
    tree_foreach (package, tree) {
        if (!tree_is_dependency(package) || match->keys[package - tree->packages])
            continue;
        const struct tree_package *holder = tree_holder(tree, package);
        if (package->role == TREE_LINKED)
            reading_drop_scripts(package);
        else if (!needed[package - tree->packages])
            reading_make_stray(package);
        else if (holder && (match->keys[holder - tree->packages] || holder->identity.kind == SOURCE_BUNDLED))
            mark_bundled(package, holder);
        else
            mark_unlocked(package);
    }
}

void match_derive_flags(struct tree *tree)
{
    const unsigned optional = 1U << TREE_EDGE_OPTIONAL | 1U << TREE_EDGE_PEER_OPTIONAL,
                   dev = 1U << TREE_EDGE_DEV;
    auto_free bool *without_optional = reach_without(tree, optional);
    auto_free bool *without_dev = reach_without(tree, dev);
    auto_free bool *without_either = reach_without(tree, optional | dev);
    auto_free bool *without_peer = reach_without(tree, 1U << TREE_EDGE_PEER | 1U << TREE_EDGE_PEER_OPTIONAL);
    for (size_t i = 0; i < tree->count; i++) {
        struct tree_package *package = &tree->packages[i];
        package->optional = !without_optional[i];
        package->dev = !without_dev[i];
        package->peer = !without_peer[i];
        package->dev_optional = !without_either[i] && !package->optional && !package->dev;
    }
}

/* With nothing on disk, each entry gets a made-up location, and each of the project's edges a link to one. */
static void add_locked_packages(struct match *match, json_t *entries)
{
    struct reading *reading = match->reading;
    const size_t own = reading->tree->count;
    auto_json json_t *indices = json_object(); /* of the packages, by key */
    const char *key;
    const json_t *entry, *last = NULL;
    json_object_foreach (entries, key, entry) {
        auto_identity struct identity locked = {0};
        if (!match->rules->describe(match->lock, key, &locked) || locked.kind == SOURCE_LINK ||
            !spec_is_name(locked.name))
            continue;
        /* Yarn 1 has a key for each spec that leads to an entry. */
        if (entry != last ||
            !same_package(&locked, &reading->tree->packages[reading->tree->count - 1].identity)) {
            auto_free char *location =
                str_format("node_modules/.locked/%zu/node_modules/%s", reading->tree->count, locked.name);
            struct tree_package *package = reading_add(reading, location, TREE_INSTALLED);
            package->identity = locked;
            package->lock_key = str_copy(key);
            locked = (struct identity){0};
        }
        last = entry;
        json_object_set_new_nocheck(indices, key, json_integer((json_int_t)reading->tree->count - 1));
    }
    for (const struct tree_package *from = reading->tree->packages; from < reading->tree->packages + own;
         from++) {
        for (size_t i = 0; i < from->edge_count; i++) {
            const struct match_step step = {
                .reading = reading, .lock = match->lock, .from = from, .edge = &from->edges[i]};
            auto_free char *found = match->rules->lookup(&step);
            auto_free char *modules = tree_location_in(from->location, "node_modules");
            auto_free char *link = path_join(modules, from->edges[i].name);
            const json_t *index = found ? json_object_get(indices, found) : NULL;
            if (index)
                reading_add_link(reading, link, reading->tree->packages[json_integer_value(index)].location);
        }
    }
}

bool match_lockfile(struct reading *reading, const struct match_rules *rules, json_t *lock, json_t *entries,
                    struct error *err)
{
    AUTO(match_free) struct match match = {.reading = reading, .rules = rules, .lock = lock};
    if (!reading->on_disk)
        add_locked_packages(&match, entries);
    else if (!scan_modules(reading, &match.bundlers, err))
        return false;
    reading_connect(reading);
    if (reading->on_disk) {
        if (!match_edges(&match, err))
            return false;
        classify_unmatched(&match);
        match_derive_flags(reading->tree);
    }
    registry_origin_check_locked(reading->tree);
    return true;
}
