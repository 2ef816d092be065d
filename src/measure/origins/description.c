#include "measure/origins/description.h"

#include "base/str.h"
#include "egress/address.h"
#include "egress/endpoint.h"
#include "policy/grant.h"
#include "policy/shape.h"

#include <string.h>

static bool check_host(const char *host, struct error *err)
{
    struct endpoint endpoint;
    struct address address;
    return (endpoint_parse(host, strlen(host), &endpoint) && str_equal(endpoint.host, host) &&
            strchr(host, '.') && !address_parse(host, &address)) ||
           error_input(err, "\"%s\" must be a host's full name, in lower case and with no port", host);
}

static bool check_mirror(const char *name, struct error *err)
{
    return grant_check_env(name, GRANT_BY_CATALOG, err);
}

/* `check` may be NULL. */
static bool check_list(const json_t *object, const char *key, bool (*check)(const char *, struct error *),
                       const char *place, struct error *err)
{
    size_t index;
    const json_t *item;
    auto_free char *inner = shape_place(place, key);
    json_array_foreach (json_object_get(object, key), index, item) {
        if (!shape_is(item, JSON_STRING, inner, err))
            return false;
        if (check && !check(json_string_value(item), err))
            return error_wrap(err, "%s", inner);
    }
    return shape_optional(object, key, JSON_ARRAY, place, err);
}

bool origins_check(const json_t *fixture, struct error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(fixture, "variables"), key, value)
        if (!grant_check_env(key, GRANT_BY_CATALOG, err) ||
            !shape_required(json_object_get(fixture, "variables"), key, JSON_STRING, ".variables", err))
            return false;
    json_object_foreach (json_object_get(fixture, "origins"), key, value) {
        auto_free char *place = shape_place(".origins", key);
        if (!check_host(key, err) || !shape_keys(value, "routes, mirrors, alsoRedirectsTo", place, err) ||
            !shape_required(value, "routes", JSON_OBJECT, place, err) ||
            !check_list(value, "mirrors", check_mirror, place, err) ||
            !check_list(value, "alsoRedirectsTo", check_host, place, err))
            return false;
    }
    return check_list(fixture, "unpin", NULL, "", err);
}

void origins_merge(json_t *merged, json_t *origins)
{
    const char *host;
    json_t *origin;
    json_object_foreach (origins, host, origin) {
        if (!json_object_get(merged, host))
            json_object_set_new(merged, host,
                                json_pack("{s{} s[] s[]}", "routes", "mirrors", "alsoRedirectsTo"));
        const char *key;
        json_t *part;
        json_object_foreach (json_object_get(merged, host), key, part)
            (json_is_array(part) ? json_array_extend : json_object_update)(part,
                                                                           json_object_get(origin, key));
    }
}

/* By a redirect, or by an address in an index that it serves. */
static bool leads_to(const json_t *origin, const char *host)
{
    auto_free char *routes = json_dumps(json_object_get(origin, "routes"), JSON_COMPACT);
    auto_free char *address = str_format("://%s/", host);
    return routes && strstr(routes, address);
}

void origins_complete_grant(json_t *origins, json_t *record)
{
    auto_grant struct grant grant = {0};
    auto_strv struct strv measured = {0};
    auto_json json_t *unverified = json_object();
    grant_resolve(json_object_get(record, "grant"), grant_os_here(), &grant);
    strv_add_all(&measured, &grant.hosts);
    strv_foreach (host, &measured) {
        const json_t *origin = json_object_get(origins, host);
        auto_strv struct strv targets = {0};
        json_to_strv(json_object_get(origin, "mirrors"), &grant.env);
        json_to_strv(json_object_get(origin, "alsoRedirectsTo"), &targets);
        strv_foreach (target, &targets)
            if (!strv_has(&measured, target)) {
                strv_add(&grant.hosts, target);
                json_object_set_new(unverified, target, json_string(host));
            }
        strv_foreach (target, &measured)
            if (json_object_get(record, "standIns") && target != host && leads_to(origin, target))
                json_object_set_new(unverified, target, json_string(host));
    }
    grant_tidy(&grant);
    if (measured.count)
        json_object_set_new(record, "grant", grant_to_json(&grant));
    if (json_object_size(unverified))
        json_object_set(record, "unverifiedHosts", unverified);
}
