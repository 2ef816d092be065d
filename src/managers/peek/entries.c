#include "managers/peek/entries.h"

#include "base/str.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/scratch.h"
#include "policy/semver.h"
#include "tree/spec.h"

#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool has_only(const char *text, const char *allowed)
{
    return text && text[0] && !text[strspn(text, allowed)];
}

/* "https://HOST:PORT", with any login; NULL if it is no plain URL. The caller frees. */
static char *origin_of(const char *url)
{
    const char *host = str_after(url ?: "", "https://") ?: str_after(url ?: "", "http://");
    return host && has_only(url, ALPHANUMERIC "-._~:/?#[]@!&*+,;=%")
               ? str_copy_n(url, (size_t)(host - url) + strcspn(host, "/?#"))
               : NULL;
}

static char *scoped_origin(const char *name, const char *origin)
{
    return str_format("%.*s %s", name[0] == '@' ? (int)strcspn(name, "/") : 0, name, origin);
}

void peek_trust_find(const struct peek_request *request, struct peek_trust *trust)
{
    trust->same_registries = peek_same_registries(request);
    if (!request->base.locked)
        return;
    tree_foreach (package, request->base.locked) {
        auto_free char *origin = origin_of(package->identity.source);
        auto_free char *scoped = origin ? scoped_origin(package->identity.name, origin) : NULL;
        if (origin)
            strset_add(&trust->origins, origin);
        if (origin && package->identity.kind == SOURCE_REGISTRY)
            strset_add(&trust->origins, scoped);
    }
}

void peek_trust_free(struct peek_trust *trust)
{
    strset_free(&trust->origins);
}

/*
 * Yarn 4 and Bun send the login of a package's registry to whatever address its entry has. So an address is
 * kept only if the base has that host for that scope. The registry is asked otherwise, and the digest shows
 * whether it has the same tarball.
 */
static const char *choose_address(const struct peek_way *way, const struct peek_trust *trust,
                                  const struct identity *release, struct peek_entry *entry)
{
    auto_free char *origin = origin_of(release->source);
    auto_free char *scoped = origin ? scoped_origin(release->name, origin) : NULL;
    const bool known = origin && strset_has(&trust->origins, origin);
    if (!entry->digest && !entry->peek->of_base && !(release->source ? known : trust->same_registries))
        return "the lockfile has no checksum for it, and its host is new";
    if (origin && (!entry->from_registry || way->needs_address || strset_has(&trust->origins, scoped)))
        entry->address = str_copy_n(release->source, strcspn(release->source, "#"));
    else if (!entry->from_registry || way->needs_address || (release->source && !entry->digest))
        return "the lockfile has no address for it that may be used";
    return NULL;
}

static const char *fill(const struct peek_way *way, const struct peek_trust *trust,
                        const struct identity *release, struct peek_entry *entry)
{
    struct semver version;
    const bool versioned =
        has_only(release->version, ALPHANUMERIC ".+-") && semver_parse(release->version, &version);
    entry->name = str_copy(release->name);
    entry->version = str_copy(versioned ? release->version : "0.0.0");
    entry->digest = peek_digest(release->checksum);
    entry->from_registry = release->kind == SOURCE_REGISTRY || !release->source;
    if (!has_only(release->name, ALPHANUMERIC "@/._~-") || !spec_is_name(release->name) ||
        strchr(release->name + 1, '@') || (entry->from_registry && !versioned))
        return "the lockfile has no plain name and version for it";
    if (release->checksum && !has_only(entry->digest, ALPHANUMERIC "+/=-"))
        return "its checksum in the lockfile is not that of one tarball";
    if (release->kind != SOURCE_FILE)
        return choose_address(way, trust, release, entry);
    entry->address = str_format("file:%s.tgz", entry->alias);
    return way->resolves_files ? "it is a local tarball, and is not installed" : NULL;
}

bool peek_entry_make(const struct peek_request *request, const struct peek_trust *trust, struct peek *peek,
                     size_t number, struct peek_entry *entry)
{
    const struct peek_way *way = peek_way_of(peek_side_of(request, peek)->project->manager);
    *entry = (struct peek_entry){.peek = peek, .alias = str_format("stockade-peek-%zu", number)};
    const char *obstacle = fill(way, trust, peek_release_of(request, peek), entry);
    if (obstacle) {
        peek_give_up(peek, "%s", obstacle);
        return false;
    }
    entry->locator = str_format("%s@%s", entry->name, entry->from_registry ? entry->version : entry->address);
    entry->spec = entry->from_registry ? str_format("npm:%s", entry->locator) : str_copy(entry->address);
    return true;
}

void peek_entry_free(struct peek_entry *entry)
{
    free(entry->alias);
    free(entry->name);
    free(entry->version);
    free(entry->digest);
    free(entry->address);
    free(entry->spec);
    free(entry->locator);
}
