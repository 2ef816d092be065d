#include "corpus/catalog/version_bands.h"

#include "base/mem.h"
#include "base/str.h"
#include "corpus/catalog/unmet_needs.h"
#include "policy/catalog.h"
#include "policy/semver.h"

#include <inttypes.h>
#include <string.h>

/* What one version needs on each system, and then on any. */
struct release {
    const char *text;
    bool valid;
    struct semver version;
    bool measured[GRANT_OS_COUNT];
    struct grant needs[GRANT_OS_COUNT + 1];
};

struct releases {
    struct release *items;
    size_t count;
};

static void releases_free(struct releases *releases)
{
    for (size_t i = 0; i < releases->count; i++)
        for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++)
            grant_free(&releases->items[i].needs[os]);
    free(releases->items);
}

/* Releases from the newest down, then prereleases in the same order, then versions that do not parse. */
static int by_rank(const void *a, const void *b)
{
    const struct release *left = a, *right = b;
    if (!left->valid || !right->valid)
        return right->valid - left->valid;
    return !*right->version.prerelease - !*left->version.prerelease
               ?: semver_compare(&right->version, &left->version);
}

static void add_need(struct release *release, enum grant_os os, const struct grant *need)
{
    release->measured[os] = true;
    grant_unite(&release->needs[os], need);
    grant_unite(&release->needs[GRANT_OS_COUNT], need);
}

static void merge(struct release *into, const struct release *other)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
        if (other->measured[os])
            add_need(into, os, &other->needs[os]);
}

/*
 * Merges the records into one release a version. A version that does not parse can only get the default
 * grant, so its need joins the first release.
 */
static void collect_releases(const struct results *package, struct releases *releases)
{
    AUTO(releases_free) struct releases runs = {0};
    results_foreach (result, package) {
        if (result->verdict != VERDICT_MINIMUM)
            continue;
        struct release *run = MEM_APPEND(runs.items, runs.count);
        run->valid = semver_parse(result->version, &run->version);
        run->text = result->version;
        add_need(run, result->os, &result->need);
    }
    if (runs.count)
        qsort(runs.items, runs.count, sizeof *runs.items, by_rank);
    for (size_t i = 0; i < runs.count; i++) {
        const struct release *run = &runs.items[i];
        if (!i || (run->valid && by_rank(run - 1, run) != 0))
            *MEM_APPEND(releases->items, releases->count) =
                (struct release){.text = run->text, .valid = run->valid, .version = run->version};
        merge(&releases->items[run->valid ? releases->count - 1 : 0], run);
    }
    for (size_t i = 0; i < releases->count; i++)
        for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
            if (!releases->items[i].measured[os])
                grant_unite(&releases->items[i].needs[os], &releases->items[i].needs[GRANT_OS_COUNT]);
}

static json_t *grant_of(const struct release *release)
{
    json_t *grant = json_object();
    grant_rewrite(grant, release->needs);
    return grant;
}

static bool is_covered_by(const struct release *release, const json_t *value)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        if (!needs_are_met(&release->needs[os], &grant))
            return false;
    }
    return true;
}

static char *band_below(const struct semver *bound, const char *suffix)
{
    return str_format("<%" PRIu64 ".%" PRIu64 ".%" PRIu64 "%s", bound->major, bound->minor, bound->patch,
                      suffix);
}

/* What a release just below X.Y.Z gets, from the bands of releases and of later prereleases. */
static json_t *grant_just_below(const json_t *entry, const struct semver *version)
{
    json_t *chosen = json_object_get(entry, "default"), *grant;
    struct semver bound, least = {UINT64_MAX, 0, 0, ""};
    const char *key;
    json_object_foreach (json_object_get(entry, "versions"), key, grant) {
        if (semver_parse(key + 1, &bound) && semver_compare(&bound, version) > 0 &&
            semver_compare(&bound, &least) < 0) {
            least = bound;
            chosen = grant;
        }
    }
    return chosen;
}

/*
 * A prerelease matches a band only if the bound is a later prerelease of the same X.Y.Z, and the nearest such
 * bound ends in ".0". That band would also match earlier releases, so a second band, "<X.Y.Z-0", keeps their
 * grant.
 */
static void add_prerelease(json_t *entry, const struct release *release)
{
    json_t *bands = json_object_get(entry, "versions");
    auto_free char *suffix = str_format("-%s.0", release->version.prerelease);
    auto_free char *own = band_below(&release->version, suffix), *floor = band_below(&release->version, "-0");
    if (!json_object_get(bands, floor))
        json_object_set_new(bands, floor, json_deep_copy(grant_just_below(entry, &release->version)));
    json_object_set_new(bands, own, grant_of(release));
}

json_t *version_bands_entry(const struct results *package)
{
    AUTO(releases_free) struct releases releases = {0};
    collect_releases(package, &releases);
    if (!releases.count)
        return NULL;
    json_t *bands = json_object();
    json_t *entry = json_pack("{so so}", "default", grant_of(releases.items), "versions", bands);
    const json_t *current = json_object_get(entry, "default");
    for (size_t i = 1; i < releases.count; i++) {
        const struct release *release = &releases.items[i];
        const char *band;
        if (*release->version.prerelease) {
            if (!is_covered_by(release, catalog_band(entry, release->text, &band)))
                add_prerelease(entry, release);
        } else if (!is_covered_by(release, current)) {
            auto_free char *key = band_below(&release[-1].version, "");
            json_object_set_new(bands, key, grant_of(release));
            current = json_object_get(bands, key);
        }
    }
    if (!json_object_size(bands))
        json_object_del(entry, "versions");
    return entry;
}
