/* Which catalogs are well formed. The build checks the built-in catalog with this too. */
#include "policy/catalog.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "policy/anchor.h"
#include "policy/expected.h"
#include "policy/grant.h"
#include "policy/host.h"
#include "policy/identity.h"
#include "policy/semver.h"
#include "policy/shape.h"

#include <string.h>

enum {
    FORMAT_VERSION = 2
};

typedef bool check_member(const char *key, const json_t *value, const char *place, struct error *err);
typedef bool check_element(const json_t *value, const char *place, struct error *err);

/* Checks each member of parent[key], if there is such an object. */
static bool check_members(const json_t *parent, const char *key, check_member *check, const char *place,
                          struct error *err)
{
    if (!shape_optional(parent, key, JSON_OBJECT, place, err))
        return false;
    auto_free char *outer = shape_place(place, key);
    json_t *object = json_object_get(parent, key), *value;
    const char *name;
    json_object_foreach (object, name, value) {
        auto_free char *inner = shape_place(outer, name);
        if (!check(name, value, inner, err))
            return false;
    }
    return true;
}

static bool check_elements(const json_t *root, const char *key, check_element *check, struct error *err)
{
    if (!shape_optional(root, key, JSON_ARRAY, "", err))
        return false;
    const json_t *array = json_object_get(root, key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        auto_free char *place = str_format(".%s[%zu]", key, i);
        if (!check(json_array_get(array, i), place, err))
            return false;
    }
    return true;
}

static bool check_band(const char *key, const json_t *value, const char *place, struct error *err)
{
    struct semver bound;
    if (!semver_parse(str_after(key, "<"), &bound))
        return error_input(err, "%s: a band is \"<\" and a whole version, such as \"<1.2.3\"", place);
    return grant_check(value, GRANT_BY_CATALOG, place, err);
}

/* If two keys named the same bound, their order in the file would decide between them. */
static bool check_bounds_differ(const json_t *entry, const char *place, struct error *err)
{
    auto_strset struct strset bounds = {0}; /* at the indexes of their keys */
    auto_strv struct strv keys = {0};
    shape_list_keys(json_object_get(entry, "versions"), &keys);
    strv_foreach (key, &keys) {
        auto_free char *bound = str_copy(key + strspn(key, "<v \t\n\v\f\r"));
        bound[strcspn(bound, "+ \t\n\v\f\r")] = '\0';
        if (!strset_add(&bounds, bound))
            return error_input(err, "%s.versions: \"%s\" and \"%s\" are the same band", place,
                               keys.items[strset_find(&bounds, bound)], key);
    }
    return true;
}

static bool check_command(const char *key, const json_t *value, const char *place, struct error *err)
{
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (str_equal(key, lifecycle_name(event)))
            return shape_is(value, JSON_STRING, place, err);
    return error_input(err, "%s: unknown key. The keys here are: preinstall, install, postinstall", place);
}

static bool check_measured(const char *key, const json_t *value, const char *place, struct error *err)
{
    struct semver version;
    if (!semver_parse(key, &version))
        return error_input(err, "%s: the key must be a whole version", place);
    return shape_keys(value, "integrity, scripts", place, err) &&
           shape_optional(value, "integrity", JSON_STRING, place, err) &&
           check_members(value, "scripts", check_command, place, err);
}

static bool check_unverified_host(const char *host, const json_t *why, const char *place, struct error *err)
{
    auto_free char *canonical = host_canonical(host, err);
    return str_equal(canonical, host)
               ? shape_is(why, JSON_STRING, place, err)
               : error_input(err, "%s: the key must be a host, as a grant has it", place);
}

static bool has_content(const json_t *entry)
{
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(json_object_get(entry, "default"), os, &grant);
        if (!grant_is_empty(&grant))
            return true;
    }
    return json_object_size(json_object_get(entry, "versions")) ||
           json_object_get(entry, "startsPostinstall") ||
           json_object_size(json_object_get(entry, "ignore")) ||
           json_object_size(json_object_get(entry, "measured"));
}

static bool check_entry(const char *name, const json_t *entry, const char *place, struct error *err)
{
    if (!*name)
        return error_input(err, "%s: the key must be a package's name", place);
    auto_free char *inner = shape_place(place, "default"), *ignore_place = shape_place(place, "ignore");
    const json_t *grant = json_object_get(entry, "default"), *ignore = json_object_get(entry, "ignore");
    if (!shape_keys(entry, "default, versions, ignore, measured, unverified, inferred, startsPostinstall",
                    place, err) ||
        ((grant || !ignore) && !grant_check(grant, GRANT_BY_CATALOG, inner, err)) ||
        (ignore && !expected_check(ignore, ignore_place, err)) ||
        !check_members(entry, "versions", check_band, place, err) ||
        !check_bounds_differ(entry, place, err) ||
        !check_members(entry, "measured", check_measured, place, err) ||
        (!json_is_string(json_object_get(entry, "unverified")) &&
         !check_members(entry, "unverified", check_unverified_host, place, err)))
        return false;
    return shape_optional(entry, "inferred", JSON_TRUE, place, err) &&
           shape_optional(entry, "startsPostinstall", JSON_TRUE, place, err);
}

static bool check_content(const char *name, const json_t *entry, const char *place, struct error *err)
{
    (void)name;
    return has_content(entry) ||
           error_input(err, "%s: the default grants nothing, and there are no bands. Leave the entry out",
                       place);
}

char *catalog_baseline_path(const char *written)
{
    static const struct {
        const char *from, *to;
    } roots[] = {{"~/", "$home/"}, {"$cache/", "$home/.cache/"}};
    auto_free char *path = str_copy_n(written, strlen(written) - (str_ends(written, "/**") ? 2 : 0));
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(path, roots[i].from))
            return str_format("%s%s", roots[i].to, path + strlen(roots[i].from));
    return anchor_covers("$tmp", path) ? NULL : TAKE(path);
}

static bool check_baseline(const json_t *value, const char *place, struct error *err)
{
    if (!shape_keys(value, "path, write, notes", place, err) ||
        !shape_required(value, "path", JSON_STRING, place, err) ||
        !shape_optional(value, "notes", JSON_STRING, place, err) ||
        (!json_is_false(json_object_get(value, "write")) &&
         !shape_optional(value, "write", JSON_TRUE, place, err)))
        return false;
    auto_free char *path = catalog_baseline_path(json_text(value, "path"));
    if (path && path[0] == '/')
        path_clean(path);
    if (path && (str_equal(path, "/") || anchor_whole_scope(path)))
        return error_input(err, "%s.path: a whole scope is too much for every script. Grant it to a package",
                           place);
    return !path || path[0] == '/' || anchor_check(path, err) || error_wrap(err, "%s.path", place);
}

static bool check_variable(const json_t *value, const char *place, struct error *err)
{
    if (!shape_keys(value, "name, value, notes", place, err) ||
        !shape_required(value, "name", JSON_STRING, place, err) ||
        !shape_required(value, "value", JSON_STRING, place, err) ||
        !shape_optional(value, "notes", JSON_STRING, place, err))
        return false;
    return grant_check_env(json_text(value, "name"), GRANT_BY_CATALOG, err) ||
           error_wrap(err, "%s.name", place);
}

static bool check_root(const json_t *root, struct error *err)
{
    if (!shape_is(root, JSON_OBJECT, "", err))
        return false;
    const json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > FORMAT_VERSION)
        return error_input(err,
                           ".version: this is a v%lld catalog, and this Stockade reads v%d. Upgrade Stockade",
                           version, FORMAT_VERSION);
    if (!json_object_get(root, "packages") &&
        (json_object_get(root, "networkHosts") || json_object_get(root, "packageGrants")))
        return error_input(err, "this is a v1 catalog, with \"networkHosts\" and \"packageGrants\". "
                                "Stockade reads v2, which has \"packages\"");
    /* To nub an empty entry says something: a package with none gets more. */
    const bool from_nub = json_object_get(root, "provenance") && !json_object_get(root, "version");
    return shape_required(root, "packages", JSON_OBJECT, "", err) &&
           check_members(root, "packages", check_entry, "", err) &&
           (from_nub || check_members(root, "packages", check_content, "", err)) &&
           check_elements(root, "baseline", check_baseline, err) &&
           check_elements(root, "env", check_variable, err);
}

bool catalog_check(const json_t *root, const char *name, struct error *err)
{
    return check_root(root, err) || error_wrap(err, "%s", name);
}
