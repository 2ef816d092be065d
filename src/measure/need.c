#include "measure/need.h"

#include "base/str.h"
#include "policy/anchor.h"
#include "policy/sensitive.h"

#include <string.h>

bool needs_is_narrow(const char *need)
{
    return strchr(need, ' ');
}

struct state needs_state_of(const char *need)
{
    auto_strv struct strv alone = {0};
    strv_add(&alone, need);
    return needs_state(&alone);
}

/* Adds one need to a grant. Gives whether it is a whole scope. */
static bool add_need(struct grant *grant, const char *need)
{
    const struct {
        const char *verb;
        struct strv *list;
    } lists[] = {{"read ", &grant->read_paths},
                 {"write ", &grant->write_paths},
                 {"cache ", &grant->home_caches},
                 {"host ", &grant->hosts}};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (str_starts(need, lists[i].verb))
            strv_add(lists[i].list, str_after(need, lists[i].verb));
    grant->network |= str_equal(need, "network") || grant->hosts.count;
    struct state part = {0};
    if (!needs_is_narrow(need))
        state_parse(need, &part);
    grant->read |= part.read;
    grant->write |= part.write;
    return part.read || part.write;
}

static bool add_as_paths(unsigned scopes, struct strv *paths)
{
    if (scopes & SCOPE_PROJECT)
        strv_add(paths, anchor_prefix(ANCHOR_PROJECT));
    if (scopes & SCOPE_HOME)
        strv_add(paths, anchor_prefix(ANCHOR_HOME));
    return !(scopes & (SCOPE_DEPS | SCOPE_DISK));
}

bool needs_to_grant(const struct strv *needs, struct grant *grant)
{
    strv_foreach (need, needs)
        add_need(grant, need);
    if (grant_has_paths(grant)) {
        if (!add_as_paths(grant->read, &grant->read_paths) ||
            !add_as_paths(grant->write, &grant->write_paths))
            return false;
        grant_fit_scopes(grant);
    }
    grant_tidy(grant);
    return true;
}

static void add_scopes(const char *verb, unsigned scopes, const struct strv *paths, struct strv *needs)
{
    strv_foreach (path, paths) {
        scopes |= anchor_whole_scope(path);
        if (!anchor_whole_scope(path))
            strv_addf(needs, "%s %s", verb, path);
    }
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (scopes & scope->bit)
            strv_addf(needs, "%s.%s", verb, scope->name);
}

void needs_from_grant(const struct grant *grant, struct strv *needs)
{
    const bool narrowed = grant_has_paths(grant);
    add_scopes("read", narrowed ? 0 : grant->read, &grant->read_paths, needs);
    add_scopes("write", narrowed ? 0 : grant->write, &grant->write_paths, needs);
    strv_foreach (cache, &grant->home_caches)
        strv_addf(needs, "cache %s", cache);
    strv_foreach (host, &grant->hosts)
        strv_addf(needs, "host %s", host);
    if (grant_has_any_host(grant))
        strv_add(needs, "network");
    needs_tidy(needs);
}

void needs_to_permit(const struct strv *needs, struct permit *permit)
{
    strv_foreach (need, needs) {
        auto_grant struct grant one = {0};
        add_need(&one, need);
        permit_add(permit, &one, GRANT_BY_CATALOG);
    }
}

struct state needs_state(const struct strv *needs)
{
    auto_grant struct grant grant = {0};
    strv_foreach (need, needs)
        add_need(&grant, need);
    return state_of_grant(&grant);
}

/* The anchored path of a need, or NULL. The caller frees. */
static char *path_of(const char *need)
{
    if (str_starts(need, "cache "))
        return str_format("%s%s/", anchor_prefix(ANCHOR_HOME), str_after(need, "cache "));
    return str_copy(str_after(need, "read ") ?: str_after(need, "write "));
}

/* A whole scope leaves out its sensitive paths, and `deps` is the dependencies alone. */
static bool scope_reaches(const char *path, bool write)
{
    return !sensitive_find(path, SENSITIVE_SECRET) && !(write && sensitive_find(path, SENSITIVE_CODE)) &&
           !str_starts(path, anchor_prefix(ANCHOR_MODULES));
}

static bool covers(const char *wide, const char *narrow)
{
    auto_grant struct grant outer = {0}, inner = {0};
    const bool is_scope = add_need(&outer, wide), of_scope = add_need(&inner, narrow);
    auto_free char *outer_path = path_of(wide), *path = path_of(narrow);
    const bool writes = !str_starts(narrow, "read");
    if (str_equal(wide, narrow) || (str_equal(wide, "network") && inner.network))
        return true;
    if (outer_path)
        return path && anchor_covers(outer_path, path) && (!writes || !str_starts(wide, "read"));
    if (!is_scope || !(of_scope || (path && scope_reaches(path, writes))))
        return false;
    inner.write |= inner.home_caches.count ? SCOPE_HOME : 0;
    const struct state outer_state = state_of_grant(&outer), inner_state = state_of_grant(&inner);
    return state_covers(&outer_state, &inner_state);
}

bool needs_cover(const struct strv *needs, const char *need)
{
    strv_foreach (wide, needs)
        if (covers(wide, need))
            return true;
    return false;
}

void needs_coarsen(struct strv *needs)
{
    strv_sort_unique(needs);
    if (needs->count <= NEEDS_MOST_NARROW)
        return;
    auto_strv struct strv all = *needs;
    *needs = (struct strv){0};
    strv_foreach (need, &all) {
        auto_free char *path = path_of(need);
        const struct state scope = needs_state_of(need);
        strv_add(needs, path && scope.cost && covers(scope.label, need) ? scope.label : need);
    }
    strv_sort_unique(needs);
}

void needs_tidy(struct strv *needs)
{
    strv_sort_unique(needs);
    auto_strv struct strv all = *needs;
    *needs = (struct strv){0};
    for (size_t i = 0; i < all.count; i++) {
        bool covered = false;
        for (size_t j = 0; !covered && j < all.count; j++)
            covered = j != i && covers(all.items[j], all.items[i]) &&
                      (j > i || !covers(all.items[i], all.items[j]));
        if (!covered)
            strv_add(needs, all.items[i]);
    }
}
