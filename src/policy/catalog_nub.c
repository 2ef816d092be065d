/*
 * A catalog cut down to what nub reads. nub sets a file with one fault aside and goes by the catalog that it
 * was built with, so nothing that its parser rejects may be left.
 */
#include "policy/catalog.h"

#include "base/str.h"
#include "policy/grant.h"
#include "policy/semver.h"

#include <inttypes.h>
#include <string.h>

/* nub rejects a name with ".." anywhere in it, and trims blanks, which would name another directory. */
static bool nub_takes_cache(const char *path)
{
    return !strstr(path, "..") && path[0] != ' ' && !str_ends(path, " ");
}

/* False if the grant then gives nothing on any system. */
static bool strip_grant(json_t *value)
{
    struct grant coarse[GRANT_OS_COUNT + 1] = {0};
    bool gives = false;
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        if (grant_has_paths(&grant))
            grant_fit_scopes(&grant); /* a scope in which no path lies grants nothing */
        coarse[os] = (struct grant){.read = grant.read, .write = grant.write, .network = grant.network};
        strv_foreach (cache, &grant.home_caches)
            if (nub_takes_cache(cache))
                strv_add(&coarse[os].home_caches, cache);
        gives |= os < GRANT_OS_COUNT && !grant_is_empty(&coarse[os]);
    }
    grant_rewrite(value, coarse);
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++)
        grant_free(&coarse[os]);
    return gives;
}

/* nub takes a bound only as strict semver: no "v" before it. */
static json_t *strip_bands(json_t *bands)
{
    json_t *stripped = json_object(), *grant;
    const char *band;
    struct semver bound;
    json_object_foreach (bands, band, grant) {
        if (!semver_parse(band + 1, &bound))
            continue;
        auto_free char *key = str_format("<%" PRIu64 ".%" PRIu64 ".%" PRIu64 "%s%s", bound.major, bound.minor,
                                         bound.patch, *bound.prerelease ? "-" : "", bound.prerelease);
        strip_grant(grant);
        json_object_set(stripped, key, grant);
    }
    return stripped;
}

/*
 * An entry replaces what nub gives a package that has none. Its parser has rejected an empty default with no
 * band, so "nothing" has a band, below which there is no release.
 */
static json_t *strip_entry(const json_t *entry)
{
    json_t *grant = json_incref(json_object_get(entry, "default")) ?: json_object();
    auto_json json_t *bands = strip_bands(json_object_get(entry, "versions"));
    if (!strip_grant(grant) && !json_object_size(bands))
        json_object_set_new(bands, "<0.0.0", json_object());
    return json_pack("{so sO*}", "default", grant, "versions", json_object_size(bands) ? bands : NULL);
}

void catalog_strip_for_nub(json_t *root)
{
    json_t *packages = json_object_get(root, "packages"), *entry;
    const char *name;
    json_object_foreach (packages, name, entry)
        json_object_set_new(packages, name, strip_entry(entry));
}
