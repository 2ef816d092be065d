#include "review/compare.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/manager.h"
#include "policy/semver.h"
#include "review/place.h"
#include "tree/spec.h"

#include <string.h>

#define WORKSPACE "a workspace"

enum {
    COMMIT_DIGITS = 40
};

/* One side, with what its requests are looked up in. */
struct index {
    const struct side *side;
    struct strset workspaces; /* their names, and their places */
    struct strset locked;     /* the names of its releases */
};

static void index_free(struct index *index)
{
    strset_free(&index->workspaces);
    strset_free(&index->locked);
}

static struct index index_of(const struct side *side)
{
    struct index index = {.side = side};
    for (size_t i = 0; i < side->tree.count; i++) {
        const struct tree_package *package = &side->tree.packages[i];
        if (tree_is_dependency(package))
            continue;
        auto_free char *place = place_of(package);
        strset_add(&index.workspaces, package->identity.name);
        strset_add(&index.workspaces, place);
    }
    for (size_t i = 0; i < side->release_count; i++)
        strset_add(&index.locked, side->releases[i].name);
    return index;
}

static struct release *release_at(const struct side *side, const struct tree_edge *edge)
{
    return edge->to ? side->release_of[edge->to - side->tree.packages] : NULL;
}

/* What a request leads to, or NULL if the lockfile does not tell. Only npm's has the links. */
static char *meaning_of(const struct index *index, const struct tree_package *from,
                        const struct tree_edge *edge)
{
    const struct release *release = release_at(index->side, edge);
    if (str_starts(edge->spec, "workspace:") || (edge->to && !release))
        return str_copy(WORKSPACE);
    if (release && spec_kind(edge->spec) != SOURCE_LINK)
        return place_is_usual(release->place) ? str_format("registry %s", release->name)
                                              : str_copy(release->place);
    auto_free char *place = spec_is_local(edge->spec) ? place_of_spec(edge->spec, from->location) : NULL;
    if (strset_has(&index->workspaces, place ?: edge->name))
        return str_copy(WORKSPACE);
    return spec_kind(edge->spec) == SOURCE_LINK ? TAKE(place) : NULL;
}

static bool is_overridden(const struct tree *tree, const char *name)
{
    for (size_t i = 0; i < tree->overrides.count; i++)
        if (override_names(&tree->overrides.items[i], name))
            return true;
    return false;
}

/* Each manager writes a path or a tarball's address in its own way, so those are compared loosely. */
static bool is_at_address(const struct release *release, const struct tree_package *from, const char *spec)
{
    auto_free char *place = place_of_spec(spec, from->location);
    const struct identity *identity = &release->identity;
    const char *mark = strchr(spec, '#');
    const bool pinned =
        mark && strlen(mark + 1) == COMMIT_DIGITS && strspn(mark + 1, "0123456789abcdef") == COMMIT_DIGITS;
    const enum source_kind kind = spec_kind(spec);
    if (kind == SOURCE_GIT)
        return str_equal(place, release->place) && (!pinned || strstr(identity->source ?: "", mark + 1));
    if (kind == SOURCE_TARBALL)
        return identity->kind != SOURCE_FILE && (identity->kind != SOURCE_REGISTRY || release->host);
    return kind != SOURCE_FILE || str_starts(release->place, "file ");
}

static bool is_answer(const struct release *release, const struct tree_package *from,
                      const struct tree_edge *edge)
{
    auto_free char *asked = spec_registry_name(edge->name, edge->spec);
    if (!asked)
        return is_at_address(release, from, edge->spec);
    const char *range = str_after(edge->spec, "npm:") ?: edge->spec, *version = release->identity.version;
    if (!semver_is_range(range) && str_starts(edge->spec, "npm:"))
        free(spec_split(range, &range));
    else if (range != edge->spec && str_equal(edge->name, release->identity.name))
        return true;
    struct semver locked;
    return str_equal(asked, release->identity.name) &&
           (!semver_is_range(range) || !version || !semver_parse(version, &locked) ||
            semver_lies_in(&locked, range));
}

static bool is_locked(const struct index *index, const struct tree_package *from,
                      const struct tree_edge *edge)
{
    const struct release *release = release_at(index->side, edge);
    auto_free char *meaning = meaning_of(index, from, edge);
    if (tree_edge_is_peer(edge) || (meaning && !release) || (release && is_answer(release, from, edge)))
        return true;
    if (is_overridden(&index->side->tree, edge->name))
        return true;
    /* Yarn locks these under a spec of its own making. */
    const enum source_kind kind = spec_kind(edge->spec);
    return !release && kind != SOURCE_REGISTRY && strset_has(&index->locked, edge->name);
}

static char *key_of(const struct tree_package *from, const struct tree_edge *edge)
{
    return str_format("%s\n%s", from->location, edge->name);
}

/* The base's requests. */
struct before {
    json_t *meanings;      /* by key_of */
    json_t *unlocked;      /* their specs, by key_of */
    struct strset targets; /* all of the meanings */
};

static void before_free(struct before *before)
{
    json_decref(before->meanings);
    json_decref(before->unlocked);
    strset_free(&before->targets);
}

static void note_request(const struct index *index, const struct tree_package *from,
                         const struct tree_edge *edge, struct before *before)
{
    auto_free char *key = key_of(from, edge), *meaning = meaning_of(index, from, edge);
    if (!is_locked(index, from, edge)) {
        json_object_set_new_nocheck(before->unlocked, key, json_string_nocheck(edge->spec));
    } else if (meaning) {
        json_object_set_new_nocheck(before->meanings, key, json_string_nocheck(meaning));
        strset_add(&before->targets, meaning);
    }
}

static void tell_unlocked(const struct comparison *comparison, const struct tree_package *from,
                          const struct tree_edge *edge, bool as_before)
{
    auto_free char *file = tree_location_in(from->location, "package.json");
    /* A manager may leave out an optional one, and lock an unusual spec in a way of its own. */
    if (as_before && (edge->kind == TREE_EDGE_OPTIONAL || spec_kind(edge->spec) != SOURCE_REGISTRY)) {
        strv_addf(comparison->warnings, "On both sides, the lockfile lacks the %s that %s asks for.",
                  edge->name, file);
        return;
    }
    auto_free char *place = place_of_spec(edge->spec, from->location);
    struct change *change =
        changes_add(comparison->changes, CHANGE_UNKNOWN, (struct change_subject){.name = edge->name},
                    "is not in the lockfile as it is asked for. Update the lockfile, with scripts off");
    change_add_detail(change, "asked for", strstr(edge->spec, "://") ? place : edge->spec);
    change_add_detail(change, "by", file);
}

static void compare_request(const struct comparison *comparison, const struct index *index,
                            const struct before *before, const struct tree_package *from,
                            const struct tree_edge *edge)
{
    auto_free char *key = key_of(from, edge), *now = meaning_of(index, from, edge);
    if (!is_locked(index, from, edge)) {
        tell_unlocked(comparison, from, edge, str_equal(json_text(before->unlocked, key), edge->spec));
        return;
    }
    const char *was = json_text(before->meanings, key);
    struct release *release = spec_kind(edge->spec) == SOURCE_LINK ? NULL : release_at(index->side, edge);
    if (!now || str_equal(now, WORKSPACE) || str_equal(was, now))
        return;
    if (release && was) {
        compare_tell_origin(comparison, release, was, now);
    } else if (!release && !edge->to && (was || !strset_has(&before->targets, now))) {
        struct release linked = {.name = edge->name, .package = from};
        compare_tell_origin(comparison, &linked, was, now);
    }
}

void compare_requests(const struct comparison *comparison)
{
    AUTO(index_free) struct index base = index_of(comparison->base);
    AUTO(index_free) struct index work = index_of(comparison->work);
    AUTO(before_free) struct before before = {.meanings = json_object(), .unlocked = json_object()};
    for (size_t i = 0; i < base.side->tree.count; i++) {
        const struct tree_package *from = &base.side->tree.packages[i];
        for (size_t j = 0; !tree_is_dependency(from) && j < from->edge_count; j++)
            note_request(&base, from, &from->edges[j], &before);
    }
    tree_foreach (from, &work.side->tree)
        for (size_t i = 0; !tree_is_dependency(from) && i < from->edge_count; i++)
            compare_request(comparison, &work, &before, from, &from->edges[i]);
}
