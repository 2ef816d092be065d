#include "review/releases.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "policy/semver.h"
#include "review/place.h"
#include "tree/spec.h"

#include <string.h>

enum {
    NEIGHBOURS = 16 /* the versions on either side that a release may follow */
};

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ?: "", b ?: "");
}

static int compare_versions(const struct identity *a, const struct identity *b)
{
    return strcmp(identity_trusted_name(a), identity_trusted_name(b))
               ?: str_compare_numbered(a->version ?: "", b->version ?: "");
}

static int compare_identities(const struct identity *a, const struct identity *b)
{
    return compare_versions(a, b)
               ?: compare_texts(a->name, b->name)
               ?: compare_texts(a->alias, b->alias)
               ?: (int)a->kind - (int)b->kind
               ?: compare_texts(a->source, b->source) ?: compare_texts(a->checksum, b->checksum);
}

static char *host_of(const struct tree_package *package)
{
    return package->identity.kind == SOURCE_REGISTRY ? place_host(package->identity.source) : NULL;
}

/* Of the copies of a release, the first is the one that is likeliest to be built. */
static int compare_packages(const void *first, const void *second)
{
    const struct tree_package *const *a = first, *const *b = second;
    return compare_identities(&(*a)->identity, &(*b)->identity)
               ?: (*b)->has_scripts - (*a)->has_scripts
               ?: (*a)->in_bundle - (*b)->in_bundle
               ?: (*b)->direct - (*a)->direct ?: strcmp((*a)->location, (*b)->location);
}

static void list_releases(struct side *side)
{
    const struct tree *tree = &side->tree;
    auto_free const struct tree_package **sorted =
        mem_alloc(tree->count, sizeof(const struct tree_package *));
    size_t count = 0;
    for (size_t i = 0; i < tree->count; i++)
        if (tree_is_dependency(&tree->packages[i]) && tree->packages[i].identity.name)
            sorted[count++] = &tree->packages[i];
    qsort(sorted, count, sizeof(const struct tree_package *), compare_packages);
    side->releases = mem_alloc(count, sizeof *side->releases);
    side->release_of = mem_alloc(tree->count, sizeof(struct release *));
    struct release *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct identity *identity = &sorted[i]->identity;
        if (!last || compare_identities(&last->package->identity, &sorted[i]->identity) != 0) {
            last = &side->releases[side->release_count++];
            *last = (struct release){.package = sorted[i],
                                     .identity = *identity,
                                     .name = identity_trusted_name(identity),
                                     .place = place_of(sorted[i]),
                                     .host = host_of(sorted[i])};
        }
        last->identity.direct |= identity->direct;
        side->release_of[sorted[i] - tree->packages] = last;
    }
}

static bool lies_outside(const struct project *project, const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    if ((identity->kind != SOURCE_LINK && identity->kind != SOURCE_FILE) || !identity->source)
        return false;
    auto_free char *path = path_join(project->root, identity->source);
    path_clean(path);
    return !path_below(path, project->git_top);
}

/* A linked directory is known by its package.json, which the base lacks if that is not in the repository. */
static void name_outside_links(struct side *base, const struct side *work)
{
    for (size_t i = 0; i < base->tree.count; i++) {
        struct tree_package *old = &base->tree.packages[i];
        const struct tree_package *now =
            old->role == TREE_LINKED ? tree_find(&work->tree, old->location) : NULL;
        if (!now || !lies_outside(&work->project, now))
            continue;
        free(old->identity.name);
        free(old->identity.alias);
        free(old->identity.version);
        old->identity.name = str_copy(now->identity.name);
        old->identity.alias = str_equal(old->alias, now->identity.name) ? NULL : str_copy(old->alias);
        old->identity.version = str_copy(now->identity.version);
    }
}

/* The index of the first release that does not sort before this name and version. */
static size_t lower_bound(const struct side *side, const struct identity *identity)
{
    size_t low = 0;
    for (size_t high = side->release_count; low < high;) {
        const size_t middle = low + ((high - low) / 2);
        if (compare_versions(&side->releases[middle].identity, identity) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct release *releases_named(const struct side *side, const char *name, size_t *count)
{
    auto_free char *copy = str_copy(name);
    const size_t at = lower_bound(side, &(struct identity){.name = copy});
    *count = 0;
    while (at + *count < side->release_count && str_equal(side->releases[at + *count].name, name))
        ++*count;
    return side->releases + at;
}

static void mark_staying(struct side *side, const struct side *other)
{
    for (size_t i = 0; i < side->release_count; i++) {
        const struct identity *identity = &side->releases[i].identity;
        const size_t at = lower_bound(other, identity);
        side->releases[i].stays =
            at < other->release_count && compare_versions(&other->releases[at].identity, identity) == 0;
    }
}

/* Yarn's is of its own archive, and starts with the version of that format: "yarn-10c0/...". */
bool releases_checksums_differ(const char *a, const char *b)
{
    if (a && b && str_starts(a, "yarn-") && str_starts(b, "yarn-")) {
        const size_t format = strchr(a, '/') ? strcspn(a, "/") + 1 : 0;
        if (!format != !strchr(b, '/') || strncmp(a, b, format) != 0)
            return false;
    }
    return checksum_compare(a, b) == CHECKSUM_DIFFERENT;
}

/* After "#", or at the end of an archive's address. */
static const char *commit_of(const char *source)
{
    const char *mark = strchr(source, '#');
    return mark ? str_after(mark, "#commit=") ?: mark + 1 : path_name(source);
}

static bool has_same_content(const struct release *old, const struct release *now)
{
    const struct identity *a = &old->identity, *b = &now->identity;
    if (!str_equal(a->name, b->name) || !str_equal(a->version, b->version) ||
        !str_equal(old->place, now->place))
        return false;
    /* npm does not check a repository's checksum. */
    if (str_starts(now->place, "git ") && a->source && b->source)
        return str_equal(commit_of(a->source), commit_of(b->source));
    if (str_equal(a->checksum, b->checksum))
        return a->checksum || str_equal(a->source, b->source);
    return checksum_compare(a->checksum, b->checksum) == CHECKSUM_SAME;
}

/* As "^" has it. */
static bool is_same_line(const char *a, const char *b)
{
    struct semver one, other;
    return a && b && semver_parse(a, &one) && semver_parse(b, &other) && one.major == other.major &&
           (one.major || one.minor == other.minor);
}

/* Each trait outweighs all that follow it. */
static unsigned likeness(const struct release *old, const struct release *now)
{
    const bool traits[] = {
        has_same_content(old, now),
        str_equal(old->place, now->place),
        str_equal(old->identity.version, now->identity.version),
        is_same_line(old->identity.version, now->identity.version),
        !old->stays,
        str_equal(old->identity.alias, now->identity.alias),
        str_equal(old->host, now->host),
        compare_versions(&old->identity, &now->identity) <= 0,
    };
    unsigned score = 1;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        score = score << 1 | traits[i];
    return score;
}

/* Of equals, the nearest version wins. */
static struct release *find_former(const struct side *base, const struct release *now)
{
    const size_t at = lower_bound(base, &now->identity);
    struct release *best = NULL;
    unsigned best_score = 0;
    for (size_t step = 0; step < 2 * (size_t)NEIGHBOURS; step++) {
        const size_t index = step % 2 ? at - 1 - (step / 2) : at + (step / 2); /* it may wrap */
        struct release *old = index < base->release_count ? &base->releases[index] : NULL;
        const unsigned score = old && str_equal(old->name, now->name) ? likeness(old, now) : 0;
        if (score > best_score) {
            best = old;
            best_score = score;
        }
    }
    return best;
}

void releases_match(struct side *base, struct side *work)
{
    name_outside_links(base, work);
    list_releases(base);
    list_releases(work);
    mark_staying(base, work);
    mark_staying(work, base);
    for (size_t i = 0; i < work->release_count; i++) {
        struct release *now = &work->releases[i];
        now->outside = lies_outside(&work->project, now->package);
        now->former = find_former(base, now);
        now->same = now->former && has_same_content(now->former, now);
    }
}

bool release_is_directory(const struct release *release)
{
    const struct identity *identity = &release->identity;
    return identity->kind == SOURCE_LINK ||
           (identity->kind == SOURCE_FILE && !spec_is_archive(identity->source ?: ""));
}

struct change_subject release_subject(const struct release *release)
{
    const char *version = release->identity.version;
    const char *previous = release->former ? release->former->identity.version : NULL;
    return (struct change_subject){release->name, version, str_equal(previous, version) ? NULL : previous};
}
