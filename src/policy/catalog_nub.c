/* A catalog cut down to what nub reads. */
#include "policy/catalog.h"

#include "policy/grant.h"

/* False if the grant then gives nothing on any system. */
static bool strip_grant(json_t *value)
{
    struct grant coarse[GRANT_OS_COUNT + 1] = {0};
    bool gives = false;
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        grant_coarse_scopes(&grant, &coarse[os].read, &coarse[os].write);
        coarse[os].network = grant.network;
        strv_add_all(&coarse[os].home_caches, &grant.home_caches);
        gives |= !grant_is_empty(&coarse[os]);
    }
    grant_rewrite(value, coarse);
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++)
        grant_free(&coarse[os]);
    return gives;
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
        json_object_del(entry, "ignore");
        json_object_del(entry, "measured");
        json_object_del(entry, "unverified");
        if (!strip_grant(json_object_get(entry, "default")) && !json_object_size(bands))
            json_object_del(packages, name);
    }
}
