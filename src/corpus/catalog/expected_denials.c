#include "corpus/catalog/expected_denials.h"

#include "base/str.h"
#include "egress/endpoint.h"
#include "managers/choose.h"
#include "policy/anchor.h"
#include "policy/permit.h"

#include <string.h>

static bool is_same_host(const char *one, const char *other)
{
    struct endpoint first, second;
    return endpoint_parse(one, strlen(one), &first) && endpoint_parse(other, strlen(other), &second) &&
           str_equal(first.host, second.host);
}

static bool needs_host(const struct permit *needs, const char *item)
{
    strv_foreach (host, &needs->public_hosts)
        if (is_same_host(host, item))
            return true;
    return needs->any_public_host;
}

/* `needed` is a grant's path. An expected denial has a dependency under "$modules/", where a grant has
 * "$dep/". */
static bool paths_meet(const char *needed, const char *item)
{
    const char *in_project = str_after(needed, anchor_prefix(ANCHOR_PROJECT)),
               *in_dependency = str_after(needed, anchor_prefix(ANCHOR_DEP));
    if (str_equal(item, EXPECTED_PACKAGES))
        return in_project && (manager_is_lockfile(in_project) || str_ends(needed, "/package.json"));
    auto_free char *path =
        in_dependency ? str_format("%s%s", anchor_prefix(ANCHOR_MODULES), in_dependency) : str_copy(needed);
    return anchor_covers(path, item) || (str_ends(item, "/") && anchor_covers(item, path));
}

static bool needs_path(const struct permit *needs, enum expected_kind kind, const char *item)
{
    const unsigned scopes = needs->write | (kind == EXPECTED_READ ? needs->read : 0);
    const unsigned scope = str_equal(item, EXPECTED_PACKAGES) ? SCOPE_PROJECT : anchor_scope(item);
    auto_strv struct strv paths = {0};
    strv_add_all(&paths, &needs->write_paths);
    if (kind == EXPECTED_READ)
        strv_add_all(&paths, &needs->read_paths);
    strv_foreach (cache, &needs->home_caches)
        strv_addf(&paths, "%s%s/", anchor_prefix(ANCHOR_HOME), cache);
    strv_foreach (path, &paths)
        if (paths_meet(path, item))
            return true;
    return scopes & (scope | SCOPE_DISK);
}

/* A host that a control asked for in vain may be a need. */
static void add_needs(const struct result *result, struct permit *needs)
{
    permit_add(needs, &result->need, GRANT_BY_CATALOG);
    if (result->verdict == VERDICT_NETWORK_UNAVAILABLE)
        json_to_strv(json_object_get(result->record, "hosts"), &needs->public_hosts);
}

static void add_grant(const json_t *value, struct permit *needs)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        grant_resolve(value, os, &grant);
        permit_add(needs, &grant, GRANT_BY_CATALOG);
    }
}

void expected_denials_collate(const struct results *package, const json_t *entry, struct expected *expected)
{
    auto_expected struct expected all = {0};
    auto_permit struct permit needs = {0};
    results_foreach (result, package) {
        add_needs(result, &needs);
        if (result->verdict == VERDICT_MINIMUM)
            expected_add_json(&all, json_object_get(result->record, "ignore"));
    }
    const char *band;
    const json_t *grant;
    add_grant(json_object_get(entry, "default"), &needs);
    json_object_foreach (json_object_get(entry, "versions"), band, grant)
        add_grant(grant, &needs);
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        strv_foreach (item, &all.of[kind])
            if (expected->of[kind].count < EXPECTED_MOST &&
                !(kind == EXPECTED_HOSTS ? needs_host(&needs, item) : needs_path(&needs, kind, item)))
                strv_add(&expected->of[kind], item);
}
