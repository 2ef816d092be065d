#include "measure/derive_needs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "policy/grant.h"
#include "policy/host.h"
#include "policy/sensitive.h"

#include <string.h>

/* Directories that many programs share. A need is the name below the first that fits. */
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

/* A new file stands for its directory, or the outermost one that is new too: the next release may add more.
 */
static void cut_in_project(const struct derive_context *derive_context, char *path)
{
    char *const first = path + strlen(anchor_prefix(ANCHOR_PROJECT));
    auto_free char *whole = anchor_expand(derive_context->anchors, path);
    for (char *slash = first; !path_exists(whole) && (slash = strchr(slash, '/')); slash++) {
        auto_free char *dir = str_copy_n(path, (size_t)(slash + 1 - path));
        auto_free char *absolute = anchor_expand(derive_context->anchors, dir);
        const bool is_new = !path_exists(absolute);
        if ((is_new || !strchr(slash + 1, '/')) && !sensitive_find(dir, SENSITIVE_CODE)) {
            slash[1] = '\0';
            return;
        }
    }
}

/* Below its first component, a path ends before one that names the version. */
static void cut_before_version(const struct derive_context *derive_context, char *path)
{
    char *const first = path + strlen(anchor_prefix(ANCHOR_PROJECT));
    char *found = strstr(first, derive_context->version);
    char *slash = found ? memrchr(first, '/', (size_t)(found - first)) : NULL;
    if (slash)
        slash[1] = '\0';
}

static bool is_cache(const struct derive_context *derive_context, const char *path)
{
    auto_free char *absolute = anchor_expand(derive_context->anchors, path);
    return str_starts(path, anchor_prefix(ANCHOR_HOME)) && str_ends(path, "/") && !path_exists(absolute) &&
           !str_starts(path, "$home/.config/") && !sensitive_find(path, SENSITIVE_SECRET) &&
           !sensitive_find(path, SENSITIVE_CODE);
}

static bool needs_no_grant(const struct derive_context *derive_context, const char *absolute,
                           const char *path, bool write)
{
    const char *own = path_below(absolute, derive_context->own);
    if (own && !(path && str_starts(path, anchor_prefix(ANCHOR_DEP))))
        return true;
    if (path_below(absolute, derive_context->anchors->user_dirs->temporary))
        return true;
    return !write && str_equal(path, "$project/package.json");
}

static void add_path(const struct derive_context *derive_context, const char *target, bool write,
                     struct strv *needs)
{
    const char *verb = write ? "write" : "read";
    auto_free char *absolute = str_copy(target);
    path_clean(absolute);
    auto_free char *anchored = anchor_from_absolute(derive_context->anchors, absolute);
    if (needs_no_grant(derive_context, absolute, anchored, write))
        return;
    if (!anchored) {
        strv_addf(needs, "%s.disk", verb);
        return;
    }
    auto_free char *path =
        str_format("%s%s", anchored, str_ends(target, "/") && !str_ends(anchored, "/") ? "/" : "");
    /* A file that is read in the home is named alone: its neighbours may be another program's. */
    if ((write || !str_starts(path, anchor_prefix(ANCHOR_HOME))) && !cut_below_common_dir(path)) {
        if (write)
            cut_in_project(derive_context, path);
        cut_before_version(derive_context, path);
    }
    struct error ignored;
    const unsigned whole = anchor_whole_scope(path);
    if (whole || !anchor_check(path, &ignored))
        strv_addf(needs, "%s.%s", verb, anchor_scope(path) == SCOPE_HOME ? "userHome" : "project");
    else if (write && is_cache(derive_context, path))
        strv_addf(needs, "cache %.*s", (int)(strlen(path) - strlen("$home//")), path + strlen("$home/"));
    else
        strv_addf(needs, "%s %s", verb, path);
}

void derive_effects(const struct derive_context *derive_context, json_t *effects, struct strv *needs)
{
    const char *path;
    json_t *effect;
    json_object_foreach (effects, path, effect)
        add_path(derive_context, path, true, needs);
}

/* NULL for what no grant can name, such as a unix socket. The caller frees. */
static char *grantable_host(const char *target)
{
    struct error ignored;
    char *host = host_canonical(target, &ignored);
    if (host && (str_ends(host, ":443") || str_ends(host, ":80")))
        *strrchr(host, ':') = '\0';
    return host;
}

void derive_events(const struct derive_context *derive_context, const struct jail_events *events,
                   struct strv *needs)
{
    for (const struct jail_event *event = events->items; event < events->items + events->count; event++) {
        const bool write = event->action == JAIL_ACTION_WRITE;
        auto_free char *host =
            write || event->action == JAIL_ACTION_READ ? NULL : grantable_host(event->target);
        if (host)
            strv_addf(needs, "host %s", host);
        else if (event->target[0] == '/')
            add_path(derive_context, event->target, write, needs);
    }
}

void derive_hosts(const struct jail_result *result, struct strv *hosts)
{
    auto_strv struct strv connected = {0};
    size_t index;
    const json_t *connection;
    json_array_foreach (result->connections, index, connection) {
        const char *name = json_text(connection, "host");
        const int port = (int)json_integer_value(json_object_get(connection, "port"));
        auto_free char *target =
            strchr(name, ':') ? str_format("[%s]:%d", name, port) : str_format("%s:%d", name, port);
        auto_free char *host = grantable_host(target);
        strv_add(&connected, name);
        if (host)
            strv_add_once(hosts, host);
    }
    for (const struct jail_event *use = result->uses.items; use < result->uses.items + result->uses.count;
         use++)
        if (use->action == JAIL_ACTION_RESOLVE && !strv_has(&connected, use->target))
            strv_add_once(hosts, use->target);
    strv_sort_unique(hosts);
}
