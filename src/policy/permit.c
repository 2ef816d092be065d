#include "policy/permit.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/anchor.h"

void permit_free(struct permit *permit)
{
    struct strv *const lists[] = {&permit->read_paths,    &permit->write_paths,    &permit->home_caches,
                                  &permit->public_hosts,  &permit->user_hosts,     &permit->env,
                                  &permit->baseline_read, &permit->baseline_write, &permit->baseline_env,
                                  &permit->bins};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strv_free(lists[i]);
    *permit = (struct permit){0};
}

bool permit_is_empty(const struct permit *permit)
{
    return !permit->read && !permit->write && !permit->read_paths.count && !permit->write_paths.count &&
           !permit->home_caches.count && !permit->any_public_host && !permit->public_hosts.count &&
           !permit->user_hosts.count && !permit->env.count && !permit->bins.count;
}

static void add_sorted(struct strv *list, const struct strv *more)
{
    strv_add_all(list, more);
    strv_sort_unique(list);
}

static void add_paths(struct strv *paths, unsigned *whole, const struct strv *more)
{
    strv_foreach (path, more) {
        *whole |= anchor_whole_scope(path);
        if (!anchor_whole_scope(path))
            strv_add(paths, path);
    }
}

void permit_add(struct permit *permit, const struct grant *grant, enum grant_author author)
{
    const bool narrowed = grant_has_paths(grant);
    unsigned read = grant->read, write = grant->write;
    if (author == GRANT_BY_USER) /* a policy's file leaves them out */
        grant_coarse_scopes(grant, &read, &write);
    *(narrowed ? &permit->narrowed_read : &permit->read) |= read;
    *(narrowed ? &permit->narrowed_write : &permit->write) |= write;
    add_paths(&permit->read_paths, &permit->read, &grant->read_paths);
    add_paths(&permit->write_paths, &permit->write, &grant->write_paths);
    scope_tidy(&permit->read, &permit->write);
    grant_tidy_paths(&permit->write_paths, NULL);
    grant_tidy_paths(&permit->read_paths, &permit->write_paths);
    add_sorted(&permit->home_caches, &grant->home_caches);
    add_sorted(&permit->env, &grant->env);
    add_sorted(&permit->bins, &grant->bins);
    permit->catalog_hosts |= author == GRANT_BY_CATALOG && (grant->network || grant->hosts.count);
    add_sorted(author == GRANT_BY_USER ? &permit->user_hosts : &permit->public_hosts, &grant->hosts);
    permit->any_public_host |= grant_has_any_host(grant);
    if (permit->any_public_host)
        strv_free(&permit->public_hosts);
}

json_t *permit_to_json(const struct permit *permit)
{
    auto_strv struct strv hosts = {0};
    if (!permit->any_public_host) {
        add_sorted(&hosts, &permit->public_hosts);
        add_sorted(&hosts, &permit->user_hosts);
    }
    struct grant view = {
        .read = permit->read,
        .write = permit->write,
        .network = permit->any_public_host || hosts.count,
        .hosts = hosts,
        .read_paths = permit->read_paths,
        .write_paths = permit->write_paths,
        .home_caches = permit->home_caches,
        .env = permit->env,
        .bins = permit->bins,
    };
    if (grant_has_paths(&view)) {
        view.read |= permit->narrowed_read;
        view.write |= permit->narrowed_write;
        scope_tidy(&view.read, &view.write);
    }
    json_t *value = grant_to_json(&view);
    if (grant_has_paths(&view) && (permit->read || permit->write))
        json_object_set_new(value, "whole",
                            json_pack("{s:o*, s:o*}", "read", scope_to_json(permit->read), "write",
                                      scope_to_json(permit->write)));
    if (permit->any_public_host && permit->user_hosts.count)
        json_object_set_new(value, "userHosts", json_from_strv(&permit->user_hosts));
    return value;
}

void permit_from_json(const json_t *value, struct permit *permit)
{
    const json_t *paths = json_object_get(value, "paths");
    *permit = (struct permit){0};
    json_to_strv(json_object_get(paths, "read"), &permit->read_paths);
    json_to_strv(json_object_get(paths, "write"), &permit->write_paths);
    const bool narrowed = permit->read_paths.count || permit->write_paths.count;
    const json_t *whole = narrowed ? json_object_get(value, "whole") : value;
    permit->read = scope_from_json(json_object_get(whole, "read"));
    permit->write = scope_from_json(json_object_get(whole, "write"));
    permit->narrowed_read = scope_from_json(json_object_get(value, "read"));
    permit->narrowed_write = scope_from_json(json_object_get(value, "write"));
    json_to_strv(json_object_get(value, "hosts"), &permit->public_hosts);
    json_to_strv(json_object_get(value, "userHosts"), &permit->user_hosts);
    permit->any_public_host = json_is_true(json_object_get(value, "network")) && !permit->public_hosts.count;
    json_to_strv(json_object_get(value, "writePaths"), &permit->home_caches);
    json_to_strv(json_object_get(value, "env"), &permit->env);
    json_to_strv(json_object_get(value, "bins"), &permit->bins);
}

struct hash permit_digest(const struct permit *permit)
{
    const struct strv *const lists[] = {
        &permit->read_paths,    &permit->write_paths,    &permit->home_caches,
        &permit->public_hosts,  &permit->user_hosts,     &permit->env,
        &permit->baseline_read, &permit->baseline_write, &permit->baseline_env};
    auto_json json_t *all = json_pack("[iib]", permit->read, permit->write, permit->any_public_host);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_array_append_new(all, json_from_strv(lists[i]));
    auto_free char *text = mem_check(json_dumps(all, JSON_COMPACT));
    return hash_text(text);
}

bool permit_grants_any(const struct permit *permit)
{
    return permit->read || permit->write || permit->read_paths.count || permit->write_paths.count ||
           permit->home_caches.count || permit->any_public_host || permit->public_hosts.count ||
           permit->user_hosts.count || permit->env.count;
}

bool permit_names_in_project(const struct permit *permit, const char *location)
{
    auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), location);
    const struct strv *const lists[] = {&permit->read_paths, &permit->write_paths};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strv_foreach (granted, lists[i])
            if (anchor_covers(granted, anchored))
                return true;
    return false;
}
