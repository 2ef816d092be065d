/* A catalog cut down to what nub reads. */
#include "policy/catalog.h"

#include "policy/grant.h"

static json_t *coarse(const json_t *value, enum grant_os os)
{
    auto_grant struct grant grant = {0};
    grant_resolve(value, os, &grant);
    struct grant view = {.network = grant.network, .home_caches = grant.home_caches};
    grant_coarse_scopes(&grant, &view.read, &view.write);
    return grant_to_json(&view);
}

/* Rewrites a grant. False if it then grants nothing on any system. */
static bool strip_grant(json_t *value)
{
    static const char *const fields[] = {"read", "write", "network", "writePaths"};
    auto_json json_t *outer = coarse(value, GRANT_OS_COUNT);
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_json json_t *wanted = coarse(value, os), *overlay = json_object();
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            json_t *own = json_object_get(wanted, fields[i]) ?: json_null();
            if (!json_equal(own, json_object_get(outer, fields[i]) ?: json_null()))
                json_object_set(overlay, fields[i], own);
        }
        if (!json_object_size(overlay))
            continue;
        json_object_set(overlay, "notes", json_object_get(json_object_get(value, grant_os_key(os)), "notes"));
        json_object_set(outer, grant_os_key(os), overlay);
    }
    const bool grants = json_object_size(outer) > 0;
    json_object_set(outer, "notes", json_object_get(value, "notes"));
    json_object_clear(value);
    json_object_update(value, outer);
    return grants;
}

void catalog_strip_for_nub(json_t *root)
{
    json_t *packages = json_object_get(root, "packages"), *entry, *grant;
    const char *name, *band;
    void *next;
    json_object_foreach_safe (packages, next, name, entry) {
        json_t *bands = json_object_get(entry, "versions");
        json_object_foreach (bands, band, grant)
            strip_grant(grant);
        json_object_del(entry, "measured");
        json_object_del(entry, "unverified");
        if (!strip_grant(json_object_get(entry, "default")) && !json_object_size(bands))
            json_object_del(packages, name);
    }
}
