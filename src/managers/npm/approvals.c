#include "managers/npm/npm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/approvals/list.h"
#include "managers/program.h"
#include "managers/settings.h"
#include "tree/spec.h"

#include <string.h>

#define MANIFEST_LIST "allowScripts in package.json"
#define NPMRC_LIST "allow-scripts in .npmrc"
#define READS_SINCE "11.16.0"
#define BLOCKS_SINCE "12.0.0-0"

/* "HOST/OWNER/REPOSITORY" for a host whose addresses npm takes in any spelling; else the address itself. */
static char *repository_of(const char *spec)
{
    static const char *const hosts[][2] = {{"github:", "github.com/"},
                                           {"gitlab:", "gitlab.com/"},
                                           {"bitbucket:", "bitbucket.org/"},
                                           {"sourcehut:", "git.sr.ht/"},
                                           {"gist:", "gist.github.com/"}};
    auto_free char *address = str_copy_n(spec, strcspn(spec, "#"));
    const char *host = strchr(address, ':') ? "" : hosts[0][1], *rest = address;
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (str_starts(address, hosts[i][0]))
            host = hosts[i][1], rest = str_after(address, hosts[i][0]);
    if (strstr(rest, "://"))
        rest = strstr(rest, "://") + strlen("://");
    if (rest[strcspn(rest, "@/")] == '@')
        rest = strchr(rest, '@') + 1;
    auto_free char *repository = str_format("%s%s", host, rest);
    for (char *colon = repository; (colon = strchr(colon, ':'));)
        *colon = '/';
    if (str_ends(repository, ".git"))
        repository[strlen(repository) - strlen(".git")] = '\0';
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (str_starts(repository, hosts[i][1]))
            return TAKE(repository);
    return str_copy(str_after(address, "git+") ?: address);
}

static bool same_git(const char *spec, const char *source)
{
    auto_free char *asked = repository_of(spec);
    auto_free char *found = repository_of(source);
    return str_equal(asked, found) && str_starts(strchrnul(source, '#'), strchrnul(spec, '#'));
}

static bool same_path(const char *root, const char *base, const char *spec, const char *source)
{
    auto_free char *written = spec_path(spec);
    auto_free char *from = path_join(root, base);
    auto_free char *asked = path_join(from, written);
    auto_free char *found = path_join(root, source);
    path_clean(asked);
    path_clean(found);
    return str_equal(asked, found);
}

/* Whether a version is the one in the package's address. npm trusts no other. */
static bool has_version_in_url(const struct identity *identity)
{
    auto_free char *tail = str_format("%s/-/%s-%s.tgz", path_name(identity->name), path_name(identity->name),
                                      identity->version ?: "");
    return identity->source ? str_ends(identity->source, tail) : identity->commands_unknown;
}

/* The name in an address of the usual form counts before the lockfile's. */
static bool goes_by_name(const struct approval_query *query)
{
    const struct identity *identity = &query->package->identity;
    if (!approvals_name_holds(query))
        return false;
    auto_free char *part = str_format("/%s/-/", identity->name);
    return !query->package->doubt || !identity->source || strstr(identity->source, part);
}

/* A key is NAME, NAME@VERSIONS, a source, or a source with any name before it. Gives its spec. */
static const char *split_key(const char *key, char **name)
{
    const char *rest;
    *name = spec_split(key, &rest);
    if (spec_is_name(*name) && !(str_starts(key, "git@") && strchr(rest, ':')) &&
        spec_kind(path_name(*name)) == SOURCE_REGISTRY)
        return rest;
    free(TAKE(*name));
    return key;
}

static bool is_any_version(const char *spec)
{
    return !spec[0] || str_equal(spec, "*");
}

static bool matches(const struct approval_query *query, const struct approval_entry *entry)
{
    const struct identity *identity = &query->package->identity;
    const char *root = query->tree->root;
    auto_free char *name = NULL;
    const char *spec = split_key(entry->key, &name);
    const enum source_kind kind = spec_kind(spec);
    if (query->package->in_bundle)
        return false;
    if (kind == SOURCE_REGISTRY) {
        if (!str_equal(name, identity->name) || !goes_by_name(query) || str_starts(spec, "npm:"))
            return false;
        return is_any_version(spec) ||
               (has_version_in_url(identity) ? approvals_has_version(spec, identity->version)
                                             : entry->verdict == VERDICT_REFUSED);
    }
    if (!identity->source)
        return false;
    if (identity->kind == SOURCE_GIT)
        return (kind == SOURCE_GIT || kind == SOURCE_TARBALL) && same_git(spec, identity->source);
    if (kind != SOURCE_FILE)
        return str_equal(spec, identity->source);
    /* npm writes a link's path from node_modules. */
    const bool linked = identity->kind == SOURCE_LINK;
    return (linked || identity->kind == SOURCE_FILE) &&
           (same_path(root, "", spec, identity->source) ||
            (linked && same_path(root, "node_modules", spec, identity->source)));
}

static char *key_of(const struct approval_query *query)
{
    const struct identity *identity = &query->package->identity;
    if (query->package->in_bundle)
        return NULL;
    if (goes_by_name(query))
        return str_copy(identity->name);
    if (identity->source && (identity->kind == SOURCE_FILE || identity->kind == SOURCE_LINK))
        return str_format("file:%s", identity->source);
    return str_copy(identity->source);
}

/* npm drops a key with a range or a tag. */
static bool has_valid_key(json_t *list)
{
    const char *key;
    const json_t *verdict;
    json_object_foreach (list, key, verdict) {
        auto_free char *name = NULL;
        const char *spec = split_key(key, &name);
        if (spec_kind(spec) != SOURCE_REGISTRY || is_any_version(spec) || approvals_are_versions(spec))
            return true;
    }
    return false;
}

/* The setting is one or more texts, each with commas between its keys. */
static json_t *keys_of_setting(const json_t *setting)
{
    auto_strv struct strv texts = {0}, parts = {0};
    json_to_strv(setting, &texts);
    if (json_is_string(setting))
        strv_add(&texts, json_string_value(setting));
    strv_foreach (text, &texts)
        strv_split(&parts, text, ',');
    json_t *keys = json_array();
    strv_foreach (part, &parts) {
        const char *start = part + strspn(part, " \t");
        size_t length = strlen(start);
        while (length && strchr(" \t", start[length - 1]))
            length--;
        if (length)
            json_array_append_new(keys, json_stringn(start, length));
    }
    return keys;
}

bool npm_read_approvals(const struct project *project, struct approvals *approvals, struct error *err)
{
    json_t *own = json_object_get(project->manifest, "allowScripts");
    auto_json json_t *set = keys_of_setting(manager_setting(project, "allow-scripts"));
    const bool strict = approvals_setting_is_on(project, "strict-allow-scripts", false);
    const bool has_own = own && !json_is_null(own);
    if ((!has_own && !json_array_size(set) && !strict) ||
        approvals_setting_is_on(project, "dangerously-allow-all-scripts", false))
        return true;
    if (has_own && !json_is_object(own))
        return error_input(err, "%s/package.json: \"allowScripts\" must be an object", project->root);
    if (!approvals_need_version(project, err))
        return false;
    if (!manager_is_at_least(project, READS_SINCE)) {
        approvals_ignore(approvals, project,
                         has_own                ? MANIFEST_LIST
                         : json_array_size(set) ? NPMRC_LIST
                                                : "strict-allow-scripts");
        return true;
    }
    const bool from_npmrc = json_array_size(set) && !has_valid_key(own);
    approvals_set_home(approvals, from_npmrc ? NPMRC_LIST : MANIFEST_LIST,
                       from_npmrc ? APPROVAL_ALLOWED : APPROVAL_VERDICTS);
    approvals->exclusive = manager_is_at_least(project, BLOCKS_SINCE);
    approvals->strict = strict ? "strict-allow-scripts" : NULL;
    approvals->strict_on = 1U << VERDICT_NONE;
    approvals->strict_halts = approvals->strict_on_omitted = true;
    approvals->key_of = key_of;
    approvals->matches = matches;
    approvals->keyless = "it is bundled, or nothing tells where it comes from";
    return approvals_add(approvals, approvals->home, from_npmrc ? set : own, approvals->home_form, err);
}
