#include "corpus/catalog/unmet_needs.h"

#include "base/str.h"
#include "policy/sensitive.h"

/*
 * A whole scope leaves out its sensitive paths, and `deps` is the dependencies without node_modules itself.
 */
static bool scope_reaches(unsigned scopes, const char *path, bool write)
{
    if (sensitive_find(path, SENSITIVE_SECRET) || (write && sensitive_find(path, SENSITIVE_CODE)))
        return false;
    return (scopes & SCOPE_DISK) ||
           ((scopes & anchor_scope(path)) && !str_starts(path, anchor_prefix(ANCHOR_MODULES)));
}

static bool is_listed(const struct strv *paths, const char *prefix, const char *path)
{
    strv_foreach (item, paths) {
        auto_free char *outer = str_format("%s%s", prefix, item);
        if (anchor_covers(outer, path))
            return true;
    }
    return false;
}

static void add_scopes(const char *axis, unsigned wanted, unsigned given, struct strv *unmet)
{
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if ((wanted & scope->bit) && !(given & (scope->bit | SCOPE_DISK)))
            strv_addf(unmet, "%s.%s", axis, scope->name);
}

static void add_files(const struct permit *wanted, const struct permit *given, struct strv *unmet)
{
    add_scopes("write", wanted->write, given->write, unmet);
    add_scopes("read", wanted->read, given->read | given->write, unmet);
    strv_foreach (path, &wanted->write_paths)
        if (!is_listed(&given->write_paths, "", path) && !scope_reaches(given->write, path, true))
            strv_addf(unmet, "write to %s", path);
    strv_foreach (path, &wanted->read_paths)
        if (!is_listed(&given->read_paths, "", path) && !is_listed(&given->write_paths, "", path) &&
            !scope_reaches(given->read | given->write, path, false))
            strv_addf(unmet, "read of %s", path);
    strv_foreach (cache, &wanted->home_caches) {
        auto_free char *path = str_format("~/%s", cache);
        if (!is_listed(&given->home_caches, "~/", path))
            strv_addf(unmet, "write to %s", path);
    }
}

void unmet_needs_list(const struct grant *need, const struct permit *permit, struct strv *unmet)
{
    auto_permit struct permit wanted = {0};
    permit_add(&wanted, need, GRANT_BY_CATALOG);
    if (wanted.any_public_host && !permit->any_public_host)
        strv_add(unmet, "network");
    strv_foreach (host, &wanted.public_hosts)
        if (!permit->any_public_host && !strv_has(&permit->public_hosts, host))
            strv_addf(unmet, "network to %s", host);
    add_files(&wanted, permit, unmet);
    strv_foreach (name, &wanted.env)
        if (!strv_has(&permit->env, name))
            strv_addf(unmet, "the variable %s", name);
}

bool needs_are_met(const struct grant *need, const struct grant *grant)
{
    auto_permit struct permit permit = {0};
    auto_strv struct strv unmet = {0};
    permit_add(&permit, grant, GRANT_BY_CATALOG);
    unmet_needs_list(need, &permit, &unmet);
    return !unmet.count;
}
