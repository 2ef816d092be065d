#include "measure/derive_needs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "policy/grant.h"
#include "policy/host.h"
#include "policy/sensitive.h"

#include <string.h>

/* Directories that many programs use. A need names one entry directly below the first that matches. */
static const char *const common_dirs[] = {
    "$git/",
    "$dep/",
    "$modules/.bin/",
    "$modules/.cache/",
    "$modules/",
    "$project/node_modules/.cache/",
    "$project/node_modules/",
    "$home/.cache/",
    "$home/.config/configstore/",
    "$home/.config/",
    "$home/.local/bin/",
    "$home/.local/share/",
    "$home/.local/state/",
    "$home/.local/",
    "$home/Library/Application Support/",
    "$home/Library/Caches/",
    "$home/Library/Logs/",
    "$home/Library/Preferences/",
    "$home/Library/",
    "$home/",
};

static bool cut_below_common_dir(char *path)
{
    for (size_t i = 0; i < COUNT_OF(common_dirs); i++) {
        if (!str_starts(path, common_dirs[i]))
            continue;
        char *name = path + strlen(common_dirs[i]), *end = strchr(name, '/');
        if (end && *name == '@')
            end = strchr(end + 1, '/');
        if (end)
            end[1] = '\0';
        return true;
    }
    return false;
}

/*
 * A need for a new file names its directory, or the outermost directory that is new too, because the next
 * release may add more files there.
 */
static void cut_in_project(const struct derive_context *context, char *path)
{
    char *const first = path + strlen(anchor_prefix(ANCHOR_PROJECT));
    auto_free char *whole = anchor_expand(context->anchors, path);
    for (char *slash = first; !path_exists(whole) && (slash = strchr(slash, '/')); slash++) {
        auto_free char *dir = str_copy_n(path, (size_t)(slash + 1 - path));
        auto_free char *absolute = anchor_expand(context->anchors, dir);
        const bool is_new = !path_exists(absolute);
        if ((is_new || !strchr(slash + 1, '/')) && !sensitive_find(dir, SENSITIVE_CODE)) {
            slash[1] = '\0';
            return;
        }
    }
}

/* Cuts a path before the component that holds the package's version, unless that is the first component. */
static void cut_before_version(const struct derive_context *context, char *path)
{
    char *const first = path + strlen(anchor_prefix(ANCHOR_PROJECT));
    char *found = strstr(first, context->version);
    char *slash = found ? memrchr(first, '/', (size_t)(found - first)) : NULL;
    if (slash)
        slash[1] = '\0';
}

static bool holds_settings(const char *path)
{
    return str_starts(path, "$home/.config/") ||
           (str_starts(path, "$home/Library/") && !str_starts(path, "$home/Library/Caches/"));
}

static bool is_cache(const struct derive_context *context, const char *path)
{
    auto_free char *absolute = anchor_expand(context->anchors, path);
    return str_starts(path, anchor_prefix(ANCHOR_HOME)) && str_ends(path, "/") && !path_exists(absolute) &&
           !holds_settings(path) && !sensitive_find(path, SENSITIVE_SECRET) &&
           !sensitive_find(path, SENSITIVE_CODE);
}

static bool needs_no_grant(const struct derive_context *context, const char *absolute, const char *path,
                           bool write)
{
    const char *own = path_below(absolute, context->own);
    if (own && !(path && str_starts(path, anchor_prefix(ANCHOR_DEP))))
        return true;
    if (path_below(absolute, context->anchors->user_dirs->temporary))
        return true;
    return !write && str_equal(path, "$project/package.json");
}

void derive_path(const struct derive_context *context, const char *target, bool write, struct needs *needs)
{
    const enum need_kind scope_kind = write ? NEED_WRITE_SCOPE : NEED_READ_SCOPE;
    auto_free char *absolute = str_copy(target);
    path_clean(absolute);
    auto_free char *anchored = anchor_from_absolute(context->anchors, absolute);
    if (needs_no_grant(context, absolute, anchored, write))
        return;
    if (!anchored) {
        needs_add(needs, &(struct need){scope_kind, .scope = SCOPE_DISK});
        return;
    }
    auto_free char *path =
        str_format("%s%s", anchored, str_ends(target, "/") && !str_ends(anchored, "/") ? "/" : "");
    /* A read in the home names only the file, because its neighbours may belong to another program. */
    if ((write || !str_starts(path, anchor_prefix(ANCHOR_HOME))) && !cut_below_common_dir(path)) {
        if (write)
            cut_in_project(context, path);
        cut_before_version(context, path);
    }
    struct error not_grantable;
    if (anchor_whole_scope(path) || !anchor_check(path, &not_grantable)) {
        needs_add(needs,
                  &(struct need){scope_kind,
                                 .scope = anchor_scope(path) == SCOPE_HOME ? SCOPE_HOME : SCOPE_PROJECT});
    } else if (write && is_cache(context, path)) {
        path[strlen(path) - 1] = '\0';
        needs_add(needs, &(struct need){NEED_CACHE, .name = path + strlen(anchor_prefix(ANCHOR_HOME))});
    } else {
        needs_add(needs, &(struct need){write ? NEED_WRITE_PATH : NEED_READ_PATH, .name = path});
    }
}

void derive_effects(const struct derive_context *context, const struct stable_effects *stable,
                    struct needs *needs)
{
    for (size_t i = 0; i < stable->count; i++)
        derive_path(context, stable->items[i].path, true, needs);
}

/* NULL for what no grant can name, such as a unix socket. The caller frees. */
static char *grantable_host(const char *target)
{
    struct error not_a_host;
    char *host = host_canonical(target, &not_a_host);
    if (host && (str_ends(host, ":443") || str_ends(host, ":80")))
        *strrchr(host, ':') = '\0';
    return host;
}

void derive_events(const struct derive_context *context, const struct jail_events *events,
                   struct needs *needs)
{
    for (const struct jail_event *event = events->items; event < events->items + events->count; event++) {
        const bool write = event->action == JAIL_ACTION_WRITE;
        auto_free char *host =
            write || event->action == JAIL_ACTION_READ ? NULL : grantable_host(event->target);
        if (host)
            needs_add(needs, &(struct need){NEED_HOST, .name = host});
        else if (event->target[0] == '/')
            derive_path(context, event->target, write, needs);
    }
}

void derive_hosts(const struct jail_result *result, struct strv *hosts)
{
    auto_strv struct strv connected = {0};
    for (size_t i = 0; i < result->connections.count; i++) {
        const struct endpoint *target = &result->connections.items[i].target;
        auto_free char *host = grantable_host(endpoint_format(target).text);
        strv_add(&connected, target->host);
        if (host)
            strv_add_once(hosts, host);
    }
    for (const struct jail_event *use = result->uses.items; use < result->uses.items + result->uses.count;
         use++)
        if (use->action == JAIL_ACTION_RESOLVE && !strv_has(&connected, use->target))
            strv_add_once(hosts, use->target);
    strv_sort_unique(hosts);
}
