#include "measure/need.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/anchor.h"
#include "policy/sensitive.h"

#include <string.h>

/* What follows the kind in a need's text. */
static const char *operand(const struct need *need)
{
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (need->scope == scope->bit)
            return scope->name;
    return need->name ?: "";
}

json_t *need_to_json(const struct need *need)
{
    static const char *const prefixes[] = {
        [NEED_CACHE] = "cache ",      [NEED_HOST] = "host ",       [NEED_NETWORK] = "network",
        [NEED_READ_PATH] = "read ",   [NEED_READ_SCOPE] = "read.", [NEED_WRITE_PATH] = "write ",
        [NEED_WRITE_SCOPE] = "write."};
    auto_free char *text = str_format("%s%s", prefixes[need->kind], operand(need));
    return json_from_bytes(text);
}

int need_compare(const struct need *a, const struct need *b)
{
    return a->kind == b->kind ? strcmp(operand(a), operand(b)) : a->kind < b->kind ? -1 : 1;
}

static void add_to_grant(struct grant *grant, const struct need *need)
{
    struct strv *const lists[NEED_WRITE_SCOPE + 1] = {[NEED_CACHE] = &grant->home_caches,
                                                      [NEED_HOST] = &grant->hosts,
                                                      [NEED_READ_PATH] = &grant->read_paths,
                                                      [NEED_WRITE_PATH] = &grant->write_paths};
    if (need->name)
        strv_add(lists[need->kind], need->name);
    grant->network |= need->kind == NEED_NETWORK || need->kind == NEED_HOST;
    grant->read |= need->kind == NEED_READ_SCOPE ? need->scope : 0;
    grant->write |= need->kind == NEED_WRITE_SCOPE ? need->scope : 0;
}

struct state need_state(const struct need *need)
{
    auto_grant struct grant grant = {0};
    add_to_grant(&grant, need);
    return state_of_grant(&grant);
}

/* The anchored path of a need, or NULL. The caller frees. */
static char *path_of(const struct need *need)
{
    if (need->kind == NEED_CACHE)
        return str_format("%s%s/", anchor_prefix(ANCHOR_HOME), need->name);
    return need->kind == NEED_HOST ? NULL : str_copy(need->name);
}

/*
 * A whole scope leaves out its sensitive paths, and `deps` is the dependencies without node_modules itself.
 */
static bool scope_reaches(const char *path, bool write)
{
    return !sensitive_find(path, SENSITIVE_SECRET) && !(write && sensitive_find(path, SENSITIVE_CODE)) &&
           !str_starts(path, anchor_prefix(ANCHOR_MODULES));
}

bool need_covers(const struct need *wide, const struct need *narrow)
{
    if (need_compare(wide, narrow) == 0 || (wide->kind == NEED_NETWORK && narrow->kind == NEED_HOST))
        return true;
    auto_free char *outer = path_of(wide), *path = path_of(narrow);
    const bool writes = narrow->kind != NEED_READ_PATH;
    if (outer)
        return path && anchor_covers(outer, path) && (!writes || wide->kind != NEED_READ_PATH);
    if (!wide->scope || !(narrow->scope || (path && scope_reaches(path, writes))))
        return false;
    /* A cache costs nothing, so its own state would be covered by any scope. */
    const struct need home = {NEED_WRITE_SCOPE, .scope = SCOPE_HOME};
    const struct state given = need_state(wide),
                       wanted = need_state(narrow->kind == NEED_CACHE ? &home : narrow);
    return state_covers(&given, &wanted);
}

void needs_add(struct needs *needs, const struct need *need)
{
    struct need copy = *need;
    if (need->name) {
        strv_add(&needs->names, need->name);
        copy.name = needs->names.items[needs->names.count - 1];
    }
    *MEM_APPEND(needs->items, needs->count) = copy;
}

void needs_add_all(struct needs *needs, const struct needs *more)
{
    needs_foreach (need, more)
        needs_add(needs, need);
}

void needs_add_hosts(struct needs *needs, const struct strv *hosts)
{
    strv_foreach (host, hosts)
        needs_add(needs, &(struct need){NEED_HOST, .name = host});
}

void needs_free(struct needs *needs)
{
    free(needs->items);
    strv_free(&needs->names);
    *needs = (struct needs){0};
}

bool needs_has(const struct needs *needs, const struct need *need)
{
    needs_foreach (each, needs)
        if (need_compare(each, need) == 0)
            return true;
    return false;
}

bool needs_equal(const struct needs *a, const struct needs *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = need_compare(&a->items[i], &b->items[i]) == 0;
    return same;
}

bool needs_cover(const struct needs *needs, const struct need *need)
{
    needs_foreach (wide, needs)
        if (need_covers(wide, need))
            return true;
    return false;
}

struct state needs_state(const struct needs *needs)
{
    auto_grant struct grant grant = {0};
    needs_foreach (need, needs)
        add_to_grant(&grant, need);
    return state_of_grant(&grant);
}

json_t *needs_to_json(const struct needs *needs)
{
    json_t *list = json_array();
    needs_foreach (need, needs)
        json_array_append_new(list, need_to_json(need));
    return list;
}

static int by_text(const void *a, const void *b)
{
    return need_compare(a, b);
}

static void sort_unique(struct needs *needs)
{
    if (!needs->count)
        return;
    qsort(needs->items, needs->count, sizeof *needs->items, by_text);
    size_t kept = 1;
    for (size_t i = 1; i < needs->count; i++)
        if (need_compare(&needs->items[kept - 1], &needs->items[i]) != 0)
            needs->items[kept++] = needs->items[i];
    needs->count = kept;
}

void needs_tidy(struct needs *needs)
{
    sort_unique(needs);
    auto_needs struct needs all = *needs;
    *needs = (struct needs){0};
    needs_foreach (need, &all) {
        /* Of two needs that cover each other, the later one stays. */
        bool covered = false;
        needs_foreach (other, &all)
            covered = covered || (other != need && need_covers(other, need) &&
                                  (other > need || !need_covers(need, other)));
        if (!covered)
            needs_add(needs, need);
    }
}

void needs_coarsen(struct needs *needs)
{
    sort_unique(needs);
    if (needs->count <= NEEDS_MOST_NARROW)
        return;
    for (struct need *need = needs->items; need < needs->items + needs->count; need++) {
        const struct state state = need_state(need);
        const struct need whole = {state.write ? NEED_WRITE_SCOPE : NEED_READ_SCOPE,
                                   .scope = state.write ?: state.read};
        if (whole.scope && need_covers(&whole, need))
            *need = whole;
    }
    sort_unique(needs);
}

static void add_files(bool write, unsigned scopes, const struct strv *paths, struct needs *needs)
{
    strv_foreach (path, paths) {
        scopes |= anchor_whole_scope(path);
        if (!anchor_whole_scope(path))
            needs_add(needs, &(struct need){write ? NEED_WRITE_PATH : NEED_READ_PATH, .name = path});
    }
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (scopes & scope->bit)
            needs_add(needs, &(struct need){write ? NEED_WRITE_SCOPE : NEED_READ_SCOPE, .scope = scope->bit});
}

void needs_from_grant(const struct grant *grant, struct needs *needs)
{
    const bool narrowed = grant_has_paths(grant);
    add_files(false, narrowed ? 0 : grant->read, &grant->read_paths, needs);
    add_files(true, narrowed ? 0 : grant->write, &grant->write_paths, needs);
    strv_foreach (cache, &grant->home_caches)
        needs_add(needs, &(struct need){NEED_CACHE, .name = cache});
    needs_add_hosts(needs, &grant->hosts);
    if (grant_has_any_host(grant))
        needs_add(needs, &(struct need){.kind = NEED_NETWORK});
    needs_tidy(needs);
}

/* In a grant that has paths, a whole scope is written as its bare anchor. False for a scope that has none. */
static bool add_scopes_as_paths(unsigned scopes, struct strv *paths)
{
    if (scopes & SCOPE_PROJECT)
        strv_add(paths, anchor_prefix(ANCHOR_PROJECT));
    if (scopes & SCOPE_HOME)
        strv_add(paths, anchor_prefix(ANCHOR_HOME));
    return !(scopes & (SCOPE_DEPS | SCOPE_DISK));
}

bool needs_to_grant(const struct needs *needs, struct grant *grant)
{
    needs_foreach (need, needs)
        add_to_grant(grant, need);
    if (grant_has_paths(grant)) {
        if (!add_scopes_as_paths(grant->read, &grant->read_paths) ||
            !add_scopes_as_paths(grant->write, &grant->write_paths))
            return false;
        grant_fit_scopes(grant);
    }
    grant_tidy(grant);
    return true;
}

void needs_to_permit(const struct needs *needs, struct permit *permit)
{
    needs_foreach (need, needs) {
        auto_grant struct grant one = {0};
        add_to_grant(&one, need);
        permit_add(permit, &one, GRANT_BY_CATALOG);
    }
}
