#include "tree/registry_origin.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "tree/spec.h"

#include <string.h>

#define PUBLIC_REGISTRY "https://registry.npmjs.org/"
#define WRONG_ADDRESS "the lockfile fetches it from another package's address"

static bool asks_registry_for(const struct tree_edge *edge, const char *spec)
{
    auto_free char *name = spec_registry_name(edge->name, spec);
    return str_equal(name, edge->to->identity.name);
}

/* What the specs that lead to one package ask for. */
struct requests {
    bool registry, other_name, elsewhere;
};

/*
 * Whether a nested or versioned override applies depends on the path by which npm came to the edge, which the
 * lockfile does not keep. The project wrote such a rule, so it may explain why the package differs from a
 * plain range. It never excuses a URL or an alias that a dependency asked for.
 */
static void note_request(const struct overrides *overrides, const struct tree_package *from,
                         const struct tree_edge *edge, struct requests *requests)
{
    const struct override *certain = NULL;
    bool explained = false;
    for (size_t i = 0; i < overrides->count; i++) {
        const struct override *rule = &overrides->items[i];
        if (!str_equal(rule->key, edge->name))
            continue;
        if (rule->plain && (rule->parent ? str_equal(rule->parent, from->alias) : !certain))
            certain = rule;
        explained = explained || asks_registry_for(edge, rule->spec);
        if (spec_kind(rule->spec) != SOURCE_REGISTRY && str_equal(rule->spec, edge->to->identity.source))
            requests->elsewhere = true;
    }
    const char *spec = certain ? certain->spec : edge->spec;
    if (spec_kind(spec) != SOURCE_REGISTRY)
        requests->elsewhere = true;
    else if (asks_registry_for(edge, spec) || (explained && (certain || !str_starts(spec, "npm:"))))
        requests->registry = true;
    else
        requests->other_name = true;
}

/* Whether the URL has the usual form, .../NAME/-/NAME-VERSION.tgz, and is plainly another package's. */
static bool url_names_another(const char *url, const char *name)
{
    const char *mark = strstr(url, "/-/");
    if (!mark)
        return false;
    auto_free char *before = str_copy_n(url, (size_t)(mark - url));
    const char *file = str_after(path_name(mark), path_name(before));
    if (!file || file[0] != '-' || !str_ends(file, ".tgz"))
        return false;
    auto_free char *above = path_parent(before);
    auto_free char *scoped = str_format("%s/%s", path_name(above), path_name(before));
    return !str_equal(name, scoped[0] == '@' ? scoped : path_name(before));
}

static bool has_wrong_address(const struct identity *identity)
{
    return identity->source && (spec_kind(identity->source) != SOURCE_TARBALL ||
                                url_names_another(identity->source, identity->name));
}

/* Whether the package's URL is exactly the one that the public registry, or `owner`'s, has for it. */
static bool has_usual_url(const struct identity *identity, const struct identity *owner)
{
    auto_free char *tail = str_format("%s/-/%s-%s.tgz", identity->name, path_name(identity->name),
                                      identity->version ? identity->version : "");
    if (!identity->source || !str_ends(identity->source, tail))
        return false;
    auto_free char *base = str_copy_n(identity->source, strlen(identity->source) - strlen(tail));
    auto_free char *owners = str_format("%s%s/-/", base, owner->name);
    return str_equal(base, PUBLIC_REGISTRY) ||
           (owner->kind == SOURCE_REGISTRY && owner->source && str_starts(owner->source, owners));
}

static bool is_pinned_elsewhere(const struct tree *tree, const struct strv *pinned,
                                const struct tree_package *package)
{
    strv_foreach (location, pinned) {
        const char *rest = path_below(package->location, location);
        if (rest && rest[0] && !has_usual_url(&package->identity, &tree_find(tree, location)->identity))
            return true;
    }
    return false;
}

static void decide_kind(const struct tree *tree, const struct strv *pinned, struct tree_package *package,
                        const struct requests *requests)
{
    struct identity *identity = &package->identity;
    if (requests->elsewhere)
        identity->kind = identity->source ? SOURCE_TARBALL : SOURCE_UNKNOWN;
    else if (requests->other_name)
        tree_doubt(package, "the lockfile has another package than the one that was asked for");
    else if (!requests->registry)
        tree_doubt(package, "nothing in the project depends on it");
    else if (has_wrong_address(identity))
        tree_doubt(package, WRONG_ADDRESS);
    else if (is_pinned_elsewhere(tree, pinned, package))
        tree_doubt(package, "a dependency's own shrinkwrap chose where it comes from");
    else
        identity->kind = SOURCE_REGISTRY;
}

void registry_origin_set_bundled(struct tree_package *package, const struct tree_package *holder)
{
    const struct identity *outer = &holder->identity;
    free(package->identity.source);
    package->identity.kind = SOURCE_BUNDLED;
    package->identity.source = outer->kind == SOURCE_BUNDLED
                                   ? str_copy(outer->source)
                                   : str_format("%s@%s", outer->name, outer->version ? outer->version : "");
}

void registry_origin_check_locked(struct tree *tree)
{
    tree_foreach (package, tree) {
        if (package->identity.kind == SOURCE_REGISTRY && has_wrong_address(&package->identity))
            tree_doubt(package, WRONG_ADDRESS);
        for (size_t i = 0; i < package->edge_count; i++) {
            const struct tree_edge *edge = &package->edges[i];
            if (!edge->to || edge->to->identity.kind != SOURCE_REGISTRY ||
                spec_kind(edge->spec) != SOURCE_TARBALL)
                continue;
            free(edge->to->identity.source);
            edge->to->identity.source = str_copy(edge->spec);
            edge->to->identity.kind = SOURCE_TARBALL;
        }
    }
}

void registry_origin_of_tree(struct tree *tree, const struct strv *pinned)
{
    auto_free struct requests *all_requests = mem_alloc(tree->count, sizeof *all_requests);
    tree_foreach (package, tree)
        for (size_t i = 0; i < package->edge_count; i++)
            if (package->edges[i].to && package->edges[i].to->role == TREE_INSTALLED)
                note_request(&tree->overrides, package, &package->edges[i],
                             &all_requests[package->edges[i].to - tree->packages]);
    tree_foreach (package, tree) {
        /*
         * Holders sort first, so a holder's kind is decided by now. A package that only the project bundles
         * is fetched as usual.
         */
        const struct tree_package *holder =
            package->identity.kind == SOURCE_BUNDLED ? tree_holder(tree, package) : NULL;
        if (holder)
            registry_origin_set_bundled(package, holder);
        else if (package->identity.kind == SOURCE_UNKNOWN || package->identity.kind == SOURCE_BUNDLED)
            decide_kind(tree, pinned, package, &all_requests[package - tree->packages]);
    }
}
