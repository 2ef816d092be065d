#include "policy/shortfall.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"

void shortfall_free(struct shortfall *shortfall)
{
    strv_free(&shortfall->reads);
    strv_free(&shortfall->writes);
    strv_free(&shortfall->hosts);
    strv_free(&shortfall->variables);
    strv_free(&shortfall->flags);
}

/* `flag` is NULL if none can grant it, and `value` if the flag takes none. */
static void add(struct shortfall *shortfall, struct strv *kind, const char *name, const char *flag,
                const char *value)
{
    strv_add(kind, name);
    shortfall->grave |= kind != &shortfall->variables;
    if (flag)
        strv_add(&shortfall->flags, flag);
    if (value)
        strv_add(&shortfall->flags, value);
}

static bool covers(const struct strv *granted, const char *prefix, const char *path)
{
    strv_foreach (item, granted) {
        auto_free char *outer = str_format("%s%s", prefix, item);
        if (anchor_whole_scope(outer) ? str_equal(outer, path) : anchor_covers(outer, path))
            return true;
    }
    return false;
}

static void add_path(struct shortfall *shortfall, const char *path, bool write)
{
    const struct permit *granted = shortfall->granted;
    const unsigned scopes = granted->write | (write ? 0 : granted->read);
    const unsigned scope = anchor_whole_scope(path);
    if ((scope & scopes) ||
        (!scope && (anchor_scope(path) & scopes & ~(unsigned)SCOPE_DEPS) &&
         !sensitive_is_granted_by(path, write)) ||
        covers(&granted->write_paths, "", path) ||
        covers(&granted->home_caches, anchor_prefix(ANCHOR_HOME), path) ||
        (!write && covers(&granted->read_paths, "", path)))
        return;
    auto_free char *typed = remedy_typed_path(path);
    const char *name = scope == SCOPE_PROJECT ? "the whole project"
                       : scope == SCOPE_DEPS  ? "its dependencies"
                       : scope == SCOPE_HOME  ? "your whole home"
                                              : typed;
    add(shortfall, write ? &shortfall->writes : &shortfall->reads, name, write ? "--write" : "--read", typed);
}

static void withhold_paths(struct shortfall *shortfall, struct withholding what, struct strv *paths,
                           const char *prefix, bool write)
{
    struct strv kept = {0};
    strv_foreach (item, paths) {
        auto_free char *path = *prefix ? str_format("%s%s/", prefix, item) : str_copy(item);
        if (what.all || (what.sensitive && sensitive_is_granted_by(path, write)) || (what.writes && write) ||
            (what.whole_scopes && anchor_whole_scope(path)))
            add_path(shortfall, path, write);
        else
            strv_add(&kept, item);
    }
    strv_free(paths);
    *paths = kept;
}

static void withhold_scopes(struct shortfall *shortfall, unsigned *scopes, bool write)
{
    struct strv *kind = write ? &shortfall->writes : &shortfall->reads;
    const unsigned lacked = *scopes & ~(shortfall->granted->write | (write ? 0 : shortfall->granted->read));
    if (*scopes & SCOPE_PROJECT)
        add_path(shortfall, anchor_prefix(ANCHOR_PROJECT), write);
    if (*scopes & SCOPE_HOME)
        add_path(shortfall, anchor_prefix(ANCHOR_HOME), write);
    if (lacked & SCOPE_DEPS)
        add(shortfall, kind, "its dependencies", NULL, NULL);
    if (lacked & SCOPE_DISK)
        add(shortfall, kind, "the whole disk", NULL, NULL);
    *scopes = 0;
}

static void add_network(struct shortfall *shortfall, const struct grant *grant)
{
    const struct permit *granted = shortfall->granted;
    if (grant_has_any_host(grant) && !granted->any_public_host)
        add(shortfall, &shortfall->hosts, "any public host", "--any-host", NULL);
    strv_foreach (host, &grant->hosts)
        if (!granted->any_public_host && !strv_has(&granted->user_hosts, host))
            add(shortfall, &shortfall->hosts, host, "--host", host);
    strv_foreach (name, &grant->env)
        if (!strv_has(&granted->env, name))
            add(shortfall, &shortfall->variables, name, "--env", name);
}

void shortfall_withhold(struct shortfall *shortfall, struct withholding what, struct grant *grant)
{
    const size_t before = grant->read_paths.count + grant->write_paths.count;
    const bool scopes = what.all || what.whole_scopes;
    if (grant_has_whole_scope(grant) && scopes)
        withhold_scopes(shortfall, &grant->read, false);
    if (grant_has_whole_scope(grant) && (scopes || (what.sensitive && grant->write == SCOPE_DISK)))
        withhold_scopes(shortfall, &grant->write, true);
    withhold_paths(shortfall, what, &grant->read_paths, "", false);
    withhold_paths(shortfall, what, &grant->write_paths, "", true);
    withhold_paths(shortfall, what, &grant->home_caches, anchor_prefix(ANCHOR_HOME), true);
    if (grant->read_paths.count + grant->write_paths.count < before)
        grant_fit_scopes(grant);
    if (what.all) {
        add_network(shortfall, grant);
        grant_free(grant);
    }
}

char *shortfall_describe(const struct shortfall *shortfall, const struct identity *identity,
                         const char *cause)
{
    const struct {
        const char *verb;
        const struct strv *names;
    } kinds[] = {{"read", &shortfall->reads},
                 {"write", &shortfall->writes},
                 {"connect to", &shortfall->hosts},
                 {"see", &shortfall->variables}};
    auto_strv struct strv parts = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        auto_free char *names = strv_join(kinds[i].names, ", ");
        if (kinds[i].names->count)
            strv_addf(&parts, "%s %s", kinds[i].verb, names);
    }
    if (!parts.count)
        return NULL;
    auto_free char *label = identity_label(identity), *list = strv_join(&parts, "; "),
                   *line = remedy_command(identity, &shortfall->flags);
    const bool mendable = shortfall->flags.count;
    return str_format("%s: %s. So it goes without the catalog's grant to %s.%s%s", label, cause, list,
                      mendable ? " To allow that: " : "", mendable ? line : "");
}
