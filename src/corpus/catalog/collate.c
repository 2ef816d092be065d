#include "corpus/catalog/collate.h"

#include "corpus/catalog/expected_denials.h"
#include "corpus/catalog/inferred_hooks.h"
#include "corpus/catalog/overrides.h"
#include "corpus/catalog/version_bands.h"
#include "corpus/queue/queue.h"
#include "policy/identity.h"
#include "policy/semver.h"
#include "policy/shape.h"

static bool grants_something(const json_t *value)
{
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        if (!grant_is_empty(&grant))
            return true;
    }
    return false;
}

bool collate_grants_something(const json_t *entry)
{
    const char *band;
    json_t *grant;
    json_object_foreach (json_object_get(entry, "versions"), band, grant)
        if (grants_something(grant))
            return true;
    return grants_something(json_object_get(entry, "default"));
}

/* The integrity and scripts of the measured release. NULL for a record that has neither, such as nub's. */
static json_t *facts_of(const struct result *result)
{
    const json_t *all = json_object_get(result->record, "scripts");
    const char *integrity = json_text(result->record, "integrity");
    struct semver version;
    if (!semver_parse(result->version, &version) || (!integrity && !json_is_object(all)))
        return NULL;
    json_t *scripts = json_is_object(all) ? json_object() : NULL;
    for (enum lifecycle event = 0; scripts && event < LIFECYCLE_COUNT; event++)
        if (json_text(all, lifecycle_name(event)))
            json_object_set(scripts, lifecycle_name(event), json_object_get(all, lifecycle_name(event)));
    return json_pack("{ss* so*}", "integrity", integrity, "scripts", scripts);
}

/*
 * For an overridden package a NETWORK-UNAVAILABLE record counts too, since it still identifies the release.
 */
static void add_measured(json_t *entry, const struct results *package, bool overridden)
{
    auto_json json_t *measured = json_object();
    results_foreach (result, package)
        if ((result->verdict == VERDICT_MINIMUM ||
             (overridden && result->verdict == VERDICT_NETWORK_UNAVAILABLE)) &&
            !json_object_get(measured, result->version))
            json_object_set_new(measured, result->version, facts_of(result));
    if (json_object_size(measured) && !json_object_get(entry, "measured"))
        json_object_set(entry, "measured", measured);
}

/* An override's own list stands. */
static void add_expected(json_t *entry, const struct results *package)
{
    auto_expected struct expected expected = {0};
    expected_denials_collate(package, entry, &expected);
    if (expected_count(&expected) && !json_object_get(entry, "ignore"))
        json_object_set_new(entry, "ignore", expected_to_json(&expected));
}

/* Whether a run against the real origins needed the host. */
static bool was_seen(const struct results *package, const char *host)
{
    results_foreach (result, package)
        if (result->verdict == VERDICT_MINIMUM && strv_has(&result->need.hosts, host) &&
            !json_object_get(result->record, "standIns") &&
            !json_object_get(json_object_get(result->record, "unverifiedHosts"), host))
            return true;
    return false;
}

static void add_unverified_hosts(json_t *entry, const struct results *package)
{
    auto_json json_t *unverified = json_object();
    results_foreach (result, package) {
        const json_t *origins = json_object_get(result->record, "unverifiedHosts");
        strv_foreach (host, &result->need.hosts)
            if (result->verdict == VERDICT_MINIMUM && json_text(origins, host) && !was_seen(package, host))
                json_object_set_new(
                    unverified, host,
                    json_sprintf("a fixture says that %s leads there, and no run has seen the real one do so",
                                 json_text(origins, host)));
    }
    if (json_object_size(unverified))
        json_object_set(entry, "unverified", unverified);
}

static json_t *sorted_nonempty_entries(const json_t *object)
{
    auto_strv struct strv names = {0};
    shape_list_keys(object, &names);
    strv_sort_unique(&names);
    json_t *copy = json_object();
    strv_foreach (name, &names) {
        json_t *entry = json_object_get(object, name);
        if (json_object_get(entry, "measured") || json_object_get(entry, "ignore") ||
            json_object_get(entry, "startsPostinstall") || collate_grants_something(entry))
            json_object_set(copy, name, entry);
    }
    return copy;
}

json_t *collate(const struct results *results, const json_t *overrides)
{
    auto_json json_t *packages = json_object();
    auto_strv struct strv overridden = {0};
    shape_list_keys(overrides, &overridden);
    strv_foreach (name, &overridden)
        json_object_set_new(packages, name, override_entry(json_object_get(overrides, name)));
    struct results package;
    for (size_t i = 0; (package = results_of_package(results, i)).count; i += package.count) {
        const char *name = package.items->name;
        const bool replaced = json_object_get(overrides, name) != NULL;
        if (!replaced && queue_is_package_name(name))
            json_object_set_new(packages, name, version_bands_entry(&package));
        json_t *entry = json_object_get(packages, name);
        if (entry) {
            add_expected(entry, &package);
            add_measured(entry, &package, replaced);
        }
        if (entry && !replaced) {
            add_unverified_hosts(entry, &package);
            inferred_hooks_mark(entry, &package);
        }
    }
    json_int_t counted = 0;
    results_foreach (result, results)
        counted +=
            !result->fault && result->verdict == VERDICT_MINIMUM && queue_is_package_name(result->name);
    return json_pack("{si s{ss sI sI} so}", "version", 2, "provenance", "generator",
                     "stockade corpus collate", "records", counted, "overrides", (json_int_t)overridden.count,
                     "packages", sorted_nonempty_entries(packages));
}
