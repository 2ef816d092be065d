#include "managers/pnpm/approval_keys.h"

#include "base/str.h"
#include "managers/program.h"
#include "policy/semver.h"
#include "tree/spec.h"

#include <string.h>

/* The bits of the dialect. */
enum {
    VERSIONS = 1,     /* NAME@1.0.0 || 2.0.0 */
    SOURCES = 2,      /* NAME@SOURCE; and a name approves only the registry's package */
    REPOSITORIES = 4, /* NAME@git+URL, for any commit */
};

/* Peers follow a key in parentheses, after any patch's hash, which stays. */
static char *without_peers(const char *key)
{
    size_t length = strlen(key);
    for (size_t at = length, depth = 0; at && (depth || key[at - 1] == ')');) {
        at--;
        depth += key[at] == ')';
        if (key[at] == '(' && !--depth) {
            if (str_starts(key + at, "(patch_hash="))
                break;
            length = at;
        }
    }
    return str_copy_n(key, length);
}

/* pnpm's own id of the package: "NAME@VERSION" or "NAME@SOURCE". */
static char *id_of(const struct approval_query *query)
{
    const struct identity *identity = &query->package->identity;
    if (query->package->lock_key)
        return without_peers(query->package->lock_key);
    if (approvals_name_holds(query))
        return str_format("%s@%s", identity->name, identity->version ?: "");
    return identity->source ? str_format("%s@%s%s", identity->name,
                                         identity->kind == SOURCE_FILE ? "file:" : "", identity->source)
                            : NULL;
}

static bool is_release(const char *id)
{
    const char *rest;
    struct semver parsed;
    free(spec_split(id, &rest));
    auto_free char *version = str_copy_n(rest, strcspn(rest, "("));
    return semver_parse(version, &parsed);
}

/* "NAME@git+URL" for a package from git, or from an archive that one of the large hosts makes of a commit. */
static char *repository_of(const char *id)
{
    static const struct {
        const char *start, *end, *host;
    } archives[] = {{"https://codeload.github.com/", "/tar.gz/", "github.com/"},
                    {"https://bitbucket.org/", "/get/", "bitbucket.org/"},
                    {"https://", "/-/archive/", ""}};
    const char *source;
    auto_free char *name = spec_split(id, &source);
    if (str_starts(source, "git+"))
        return str_copy_n(id, strcspn(id, "#"));
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        const char *path = str_after(source, archives[i].start);
        const char *end = path ? strstr(path, archives[i].end) : NULL;
        if (path)
            return end ? str_format("%s@git+https://%s%.*s.git", name, archives[i].host, (int)(end - path),
                                    path)
                       : NULL;
    }
    return NULL;
}

static char *key_of(const struct approval_query *query)
{
    auto_free char *id = id_of(query);
    if (!(query->approvals->dialect & SOURCES) || (id && is_release(id)))
        return str_copy(query->package->identity.name);
    return TAKE(id);
}

static bool matches(const struct approval_query *query, const struct approval_entry *entry)
{
    const struct identity *identity = &query->package->identity;
    const unsigned dialect = query->approvals->dialect;
    const char *versions;
    auto_free char *name = spec_split(entry->key, &versions);
    if (!str_equal(name, identity->name))
        return false;
    auto_free char *id = id_of(query);
    const bool by_name = !(dialect & SOURCES) || (id && is_release(id));
    if (str_equal(name, entry->key))
        return by_name || entry->verdict != VERDICT_APPROVED;
    if (approvals_are_versions(versions))
        return by_name && dialect & VERSIONS && approvals_has_version(versions, identity->version);
    auto_free char *asked = without_peers(entry->key);
    auto_free char *repository = id && dialect & REPOSITORIES ? repository_of(id) : NULL;
    return dialect & SOURCES && (str_equal(asked, id) || str_equal(asked, repository));
}

void pnpm_use_approval_keys(const struct project *project, struct approvals *approvals)
{
    const bool sources =
        manager_is_at_least(project, manager_is_at_least(project, "11.0.0-0") ? "11.5.3" : "10.34.2");
    approvals->dialect = (manager_is_at_least(project, "10.19.0") ? VERSIONS : 0) | (sources ? SOURCES : 0) |
                         (manager_is_at_least(project, "11.11.0") ? REPOSITORIES : 0);
    approvals->key_of = key_of;
    approvals->matches = matches;
    approvals->keyless = "the lockfile has no entry for it";
}
