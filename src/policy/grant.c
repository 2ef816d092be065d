#include "policy/grant.h"

#include "base/str.h"
#include "os/platform.h"
#include "policy/anchor.h"
#include "policy/host.h"

#include <string.h>

const struct scope_name scope_names[] = {
    {"deps", SCOPE_DEPS}, {"project", SCOPE_PROJECT}, {"userHome", SCOPE_HOME}, {"disk", SCOPE_DISK}, {0}};

void grant_free(struct grant *grant)
{
    strv_free(&grant->hosts);
    strv_free(&grant->read_paths);
    strv_free(&grant->write_paths);
    strv_free(&grant->home_caches);
    strv_free(&grant->env);
    strv_free(&grant->bins);
    *grant = (struct grant){0};
}

bool grant_has_paths(const struct grant *grant)
{
    return grant->read_paths.count || grant->write_paths.count;
}

bool grant_is_empty(const struct grant *grant)
{
    return !grant->read && !grant->write && !grant->network && !grant->hosts.count &&
           !grant_has_paths(grant) && !grant->home_caches.count && !grant->env.count && !grant->bins.count;
}

void scope_tidy(unsigned *read, unsigned *write)
{
    if (*write & SCOPE_DISK)
        *write = SCOPE_DISK;
    *read = *write == SCOPE_DISK ? 0
            : *read & SCOPE_DISK ? SCOPE_DISK
                                 : *read & ~*write & ~(unsigned)SCOPE_DEPS;
}

/*
 * A whole scope leaves out the sensitive paths, so it makes no path needless. Of "a/" and "a", the first is
 * kept: it is known to be a directory.
 */
static bool makes_needless(const char *outer, const char *path)
{
    return !anchor_whole_scope(outer) && anchor_covers(outer, path);
}

void grant_tidy_paths(struct strv *paths, const struct strv *wider)
{
    strv_sort_unique(paths);
    struct strv kept = {0};
    strv_foreach (path, paths) {
        bool needless = false;
        strv_foreach (other, paths)
            needless |= other != path && makes_needless(other, path) &&
                        (!anchor_covers(path, other) || str_ends(other, "/"));
        for (size_t i = 0; wider && i < wider->count; i++)
            needless |= str_equal(wider->items[i], path) || makes_needless(wider->items[i], path);
        if (!needless)
            strv_add(&kept, path);
    }
    strv_free(paths);
    *paths = kept;
}

void grant_tidy(struct grant *grant)
{
    scope_tidy(&grant->read, &grant->write);
    grant->network |= grant->hosts.count > 0;
    grant_tidy_paths(&grant->write_paths, NULL);
    grant_tidy_paths(&grant->read_paths, &grant->write_paths);
    strv_sort_unique(&grant->hosts);
    strv_sort_unique(&grant->home_caches);
    strv_sort_unique(&grant->env);
    strv_sort_unique(&grant->bins);
}

void grant_coarse_scopes(const struct grant *grant, unsigned *read, unsigned *write)
{
    *read = grant->read;
    *write = grant->write;
    /* An absolute path goes with no scope: "disk" beside it would read as all of the disk. */
    strv_foreach (path, &grant->read_paths)
        *read |= anchor_scope(path) & ~(unsigned)SCOPE_DISK;
    strv_foreach (path, &grant->write_paths)
        *write |= anchor_scope(path) & ~(unsigned)SCOPE_DISK;
    scope_tidy(read, write);
}

void grant_fit_scopes(struct grant *grant)
{
    grant->read = grant->write = 0;
    grant_coarse_scopes(grant, &grant->read, &grant->write);
}

bool grant_has_whole_scope(const struct grant *grant)
{
    return (grant->read || grant->write) && !grant_has_paths(grant);
}

bool grant_has_any_host(const struct grant *grant)
{
    return grant->network && !grant->hosts.count;
}

/* Writes whole scopes as paths, and is false if a scope has no such form. */
static bool add_as_paths(unsigned scopes, struct strv *paths)
{
    if (scopes & SCOPE_DEPS)
        strv_add(paths, anchor_prefix(ANCHOR_DEP));
    if (scopes & SCOPE_PROJECT)
        strv_add(paths, anchor_prefix(ANCHOR_PROJECT));
    if (scopes & SCOPE_HOME)
        strv_add(paths, anchor_prefix(ANCHOR_HOME));
    return !(scopes & SCOPE_DISK);
}

static bool add_paths(struct grant *sum, const struct grant *grant)
{
    strv_add_all(&sum->read_paths, &grant->read_paths);
    strv_add_all(&sum->write_paths, &grant->write_paths);
    return grant_has_paths(grant) ||
           (add_as_paths(grant->read, &sum->read_paths) && add_as_paths(grant->write, &sum->write_paths));
}

void grant_unite(struct grant *grant, const struct grant *more)
{
    struct grant sum = {.network = grant->network || more->network};
    const struct grant *const parts[] = {grant, more};
    bool narrowed = grant_has_paths(grant) || grant_has_paths(more);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        unsigned read, write;
        grant_coarse_scopes(parts[i], &read, &write);
        sum.read |= read;
        sum.write |= write;
        narrowed = narrowed && add_paths(&sum, parts[i]);
        if (!grant_has_any_host(grant) && !grant_has_any_host(more))
            strv_add_all(&sum.hosts, &parts[i]->hosts);
        strv_add_all(&sum.home_caches, &parts[i]->home_caches);
        strv_add_all(&sum.env, &parts[i]->env);
        strv_add_all(&sum.bins, &parts[i]->bins);
    }
    if (!narrowed) {
        strv_free(&sum.read_paths);
        strv_free(&sum.write_paths);
    }
    grant_tidy(&sum);
    grant_free(grant);
    *grant = sum;
}

json_t *scope_to_json(unsigned scopes)
{
    if (scopes & SCOPE_DISK)
        return json_string("disk");
    json_t *object = scopes ? json_object() : NULL;
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (scopes & scope->bit)
            json_object_set_new(object, scope->name, json_true());
    return object;
}

unsigned scope_from_json(const json_t *value)
{
    unsigned scopes = json_is_string(value) ? SCOPE_DISK : 0;
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (json_is_true(json_object_get(value, scope->name)))
            scopes |= scope->bit;
    return scopes;
}

static json_t *list_or_null(const struct strv *list)
{
    return list->count ? json_from_strv(list) : NULL;
}

json_t *grant_to_json(const struct grant *grant)
{
    json_t *paths = NULL;
    if (grant_has_paths(grant))
        paths = json_pack("{s:o*, s:o*}", "read", list_or_null(&grant->read_paths), "write",
                          list_or_null(&grant->write_paths));
    return json_pack("{s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "read", scope_to_json(grant->read),
                     "write", scope_to_json(grant->write), "network", grant->network ? json_true() : NULL,
                     "hosts", list_or_null(&grant->hosts), "paths", paths, "writePaths",
                     list_or_null(&grant->home_caches), "env", list_or_null(&grant->env), "bins",
                     list_or_null(&grant->bins));
}

static const json_t *field(const json_t *value, const json_t *overlay, const char *key)
{
    return json_object_get(overlay, key) ?: json_object_get(value, key);
}

/*
 * An overlay that withdraws a capability also withdraws the paths or hosts that narrowed it, unless the
 * overlay names its own.
 */
static bool withdraws(const json_t *overlay, const char *capability, const char *narrowing)
{
    return json_is_null(json_object_get(overlay, capability)) && !json_object_get(overlay, narrowing);
}

static void resolve_paths(const json_t *value, const json_t *overlay, struct grant *grant)
{
    const json_t *paths = field(value, overlay, "paths");
    if (!withdraws(overlay, "read", "paths"))
        json_to_strv(json_object_get(paths, "read"), &grant->read_paths);
    if (!withdraws(overlay, "write", "paths"))
        json_to_strv(json_object_get(paths, "write"), &grant->write_paths);
    if (json_is_object(paths) && !grant_has_paths(grant))
        grant->read = grant->write = 0; /* or the scopes that the paths narrowed would be whole */
}

void grant_resolve(const json_t *value, enum grant_os os, struct grant *grant)
{
    const json_t *overlay = os < GRANT_OS_COUNT ? json_object_get(value, grant_os_key(os)) : NULL;
    *grant = (struct grant){
        .read = scope_from_json(field(value, overlay, "read")),
        .write = scope_from_json(field(value, overlay, "write")),
        .network = json_is_true(field(value, overlay, "network")),
    };
    resolve_paths(value, overlay, grant);
    json_to_strv(field(value, overlay, "writePaths"), &grant->home_caches);
    json_to_strv(field(value, overlay, "env"), &grant->env);
    json_to_strv(field(value, overlay, "bins"), &grant->bins);
    auto_strv struct strv hosts = {0};
    if (!withdraws(overlay, "network", "hosts"))
        json_to_strv(field(value, overlay, "hosts"), &hosts);
    strv_foreach (host, &hosts) {
        struct error unused; /* grant_check has accepted every host */
        strv_take(&grant->hosts, host_canonical(host, &unused) ?: str_copy(host));
    }
    grant_tidy(grant);
}

/* A capability and what narrows it are named together, so that neither is withdrawn by the other's null. */
static json_t *overlay_between(const json_t *outer, const json_t *wanted)
{
    static const char *const groups[][4] = {
        {"read", "write", "paths"}, {"network", "hosts"}, {"writePaths"}, {"env"}, {"bins"}};
    json_t *overlay = json_object();
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        bool differs = false;
        for (const char *const *key = groups[i]; *key; key++) {
            json_t *own = json_object_get(wanted, *key) ?: json_null();
            const bool same = json_equal(own, json_object_get(outer, *key) ?: json_null());
            differs |= !same;
            if (!same || (differs && !key[1] && !json_is_null(own)))
                json_object_set(overlay, *key, own);
        }
    }
    return overlay;
}

void grant_rewrite(json_t *value, const struct grant grants[GRANT_OS_COUNT + 1])
{
    auto_json json_t *fresh = grant_to_json(&grants[GRANT_OS_COUNT]);
    json_object_set(fresh, "notes", json_object_get(value, "notes"));
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_json json_t *wanted = grant_to_json(&grants[os]), *overlay = overlay_between(fresh, wanted);
        json_object_set(overlay, "notes", json_object_get(json_object_get(value, grant_os_key(os)), "notes"));
        if (json_object_size(overlay))
            json_object_set(fresh, grant_os_key(os), overlay);
    }
    json_object_clear(value);
    json_object_update(value, fresh);
}

json_t *grant_without_implied(const json_t *value)
{
    struct grant grants[GRANT_OS_COUNT + 1];
    bool implied = false;
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        struct grant *grant = &grants[os];
        const json_t *overlay = os < GRANT_OS_COUNT ? json_object_get(value, grant_os_key(os)) : NULL;
        grant_resolve(value, os, grant);
        implied |= (grant_has_paths(grant) && (grant->read || grant->write)) ||
                   (grant->hosts.count && json_is_true(field(value, overlay, "network")));
        if (grant_has_paths(grant))
            grant->read = grant->write = 0;
        grant->network = grant_has_any_host(grant);
    }
    json_t *copy = json_deep_copy(value);
    if (implied)
        grant_rewrite(copy, grants);
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++)
        grant_free(&grants[os]);
    return copy;
}

static const struct {
    const char *name, *key;
} systems[GRANT_OS_COUNT] = {{"linux", "linux"}, {"macos", "macos"}, {"windows", "win"}};

enum grant_os grant_os_here(void)
{
    enum grant_os os = GRANT_OS_COUNT;
    grant_os_parse(this_platform.name, &os);
    return os;
}

const char *grant_os_name(enum grant_os os)
{
    return systems[os].name;
}

const char *grant_os_key(enum grant_os os)
{
    return systems[os].key;
}

bool grant_os_parse(const char *name, enum grant_os *os)
{
    for (enum grant_os candidate = 0; candidate < GRANT_OS_COUNT; candidate++) {
        if (str_equal(name, systems[candidate].name)) {
            *os = candidate;
            return true;
        }
    }
    return false;
}
