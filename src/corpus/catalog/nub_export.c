#include "corpus/catalog/nub_export.h"

#include "corpus/queue/queue.h"
#include "policy/anchor.h"
#include "policy/catalog.h"
#include "policy/permit.h"
#include "policy/shape.h"

static bool has_hosts(const struct grant *grant)
{
    return grant->hosts.count > 0;
}

/* Whether a grant names a path that is not a whole scope already. */
static bool has_narrow_paths(const struct grant *grant)
{
    auto_permit struct permit permit = {0};
    permit_add(&permit, grant, GRANT_BY_CATALOG);
    unsigned read = permit.read, write = permit.write;
    strv_foreach (path, &permit.read_paths)
        read |= anchor_scope(path);
    strv_foreach (path, &permit.write_paths)
        write |= anchor_scope(path);
    scope_tidy(&read, &write);
    return read != permit.read || write != permit.write;
}

typedef bool grant_test(const struct grant *grant);

static bool holds_on_any_system(const json_t *value, grant_test *test)
{
    bool holds = false;
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        holds |= test(&grant);
    }
    return holds;
}

static void describe_widening(json_t *packages, grant_test *test, const char *how, struct strv *wider)
{
    auto_strv struct strv names = {0};
    const char *name, *band;
    json_t *entry, *grant;
    json_object_foreach (packages, name, entry) {
        bool holds = holds_on_any_system(json_object_get(entry, "default"), test);
        json_object_foreach (json_object_get(entry, "versions"), band, grant)
            holds |= holds_on_any_system(grant, test);
        if (holds)
            strv_add(&names, name);
    }
    auto_free char *list = strv_join(&names, ", ");
    if (names.count)
        strv_addf(wider, "%s: %s", how, list);
}

void nub_export(json_t *catalog, const struct results *results, const json_t *overrides, struct strv *wider)
{
    const json_t *collated = json_object_get(catalog, "packages");
    auto_strv struct strv names = {0};
    shape_list_keys(collated, &names);
    shape_list_keys(overrides, &names);
    results_foreach (result, results)
        if (!result->fault && queue_is_package_name(result->name) &&
            (result->verdict == VERDICT_MINIMUM || result->verdict == VERDICT_REFUSED_MALICIOUS))
            strv_add(&names, result->name);
    strv_sort_unique(&names);
    json_t *packages = json_object();
    strv_foreach (name, &names)
        json_object_set_new(packages, name, json_incref(json_object_get(collated, name)) ?: json_object());
    json_object_set_new(catalog, "packages", packages);
    describe_widening(packages, has_hosts, "nub has no list of hosts, so these get the whole network", wider);
    describe_widening(packages, has_narrow_paths,
                      "nub has no list of paths, so these get the scopes that their paths lie in", wider);
    catalog_strip_for_nub(catalog);
}
