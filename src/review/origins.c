#include "review/compare.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/manager.h"
#include "review/named_files.h"
#include "review/place.h"
#include "review/releases.h"
#include "tree/spec.h"

#include <string.h>

void compare_tell_origin(const struct comparison *comparison, struct release *release, const char *was,
                         const char *now)
{
    if (release->gained)
        return;
    release->gained = true;
    struct change *change = changes_add(comparison->changes, CHANGE_ORIGIN, release_subject(release),
                                        was ? "has another origin" : "is new, and not from the registry");
    if (was)
        change_add_detail(change, "was", was);
    change_add_detail(change, was ? "now" : "from", now);
    if (release->package->doubt)
        change_add_detail(change, "because", release->package->doubt);
}

static void add_missing(struct change *change, const char *label, const struct strv *of,
                        const struct strv *from)
{
    strv_foreach (registry, of)
        if (!strv_has_sorted(from, registry))
            change_add_detail(change, label, str_after(registry, "* ") ?: registry);
}

static void list_registries(const struct comparison *comparison, const char *top, struct strv *registries)
{
    const struct project *project = &comparison->work->project;
    auto_strv struct strv dirs = {0};
    named_files_list_dirs(path_below(project->root, project->git_top), &dirs);
    strv_foreach (dir, &dirs) {
        auto_free char *path = path_join(top, dir);
        place_list_registries(path, registries);
    }
}

/* Most lockfiles name no registry, so this is where a change of it shows. */
static void compare_registries(const struct comparison *comparison, const struct strv *now)
{
    auto_strv struct strv was = {0};
    if (!comparison->base->tree.count)
        return;
    list_registries(comparison, comparison->base_top, &was);
    auto_free char *old_text = strv_join(&was, "\n"), *new_text = strv_join(now, "\n");
    if (str_equal(old_text, new_text))
        return;
    struct change *change =
        changes_add(comparison->changes, CHANGE_ORIGIN, (struct change_subject){.name = "."},
                    "has other registries in its settings");
    add_missing(change, "was", &was, now);
    add_missing(change, "now", now, &was);
}

/* The hosts that a package may come from without remark. */
static void list_known_hosts(const struct comparison *comparison, const struct strv *configured,
                             struct strset *hosts)
{
    static const char *const variables[] = {"npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY"};
    auto_strv struct strv registries = {0};
    strv_add_all(&registries, configured);
    if (getenv("HOME"))
        place_list_registries(getenv("HOME"), &registries);
    strset_add(hosts, PLACE_PUBLIC_HOST);
    strv_foreach (registry, &registries)
        strset_add(hosts, strrchr(registry, ' ') + 1);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        auto_free char *host = place_host(getenv(variables[i]));
        strset_add(hosts, host ?: PLACE_PUBLIC_HOST);
    }
    for (size_t i = 0; i < comparison->base->release_count; i++)
        strset_add(hosts, comparison->base->releases[i].host ?: PLACE_PUBLIC_HOST);
}

static void compare_host(const struct comparison *comparison, struct release *release,
                         const struct strset *known)
{
    const char *old_host = release->former ? release->former->host : NULL;
    if (!release->host || (old_host ? str_equal(old_host, release->host) : strset_has(known, release->host)))
        return;
    auto_free char *was = old_host ? str_format("registry %s", old_host) : str_copy("the usual registry");
    auto_free char *now = str_format("registry %s", release->host);
    compare_tell_origin(comparison, release, release->former ? was : NULL, now);
}

/* With a weak checksum in place of a strong one, or none, other content would pass. */
static bool loses_checksum(const struct comparison *comparison, const char *was, const char *now)
{
    if (!was || comparison->base->project.manager != comparison->work->project.manager)
        return false;
    return !now || (strstr(was, "sha512-") && !strstr(now, "sha512-"));
}

/* A new commit of a repository, or an edit of a directory, need not have a new version. */
static void compare_checksum(const struct comparison *comparison, struct release *release)
{
    const struct identity *was = &release->former->identity, *now = &release->identity;
    const bool new_commit = str_starts(release->place, "git ") && !release->same;
    if (release->gained || new_commit || release_is_directory(release) ||
        !str_equal(was->version, now->version) || !str_equal(release->former->place, release->place) ||
        !(releases_checksums_differ(was->checksum, now->checksum) ||
          loses_checksum(comparison, was->checksum, now->checksum)))
        return;
    struct change *change = changes_add(comparison->changes, CHANGE_ORIGIN, release_subject(release),
                                        "is the same version with another checksum");
    release->gained = true;
    change_add_detail(change, "was", was->checksum);
    change_add_detail(change, "now", now->checksum ?: "none");
}

/* Only npm's lockfile has the name that an indirect dependency is installed under. */
static void compare_aliases(const struct comparison *comparison)
{
    auto_json json_t *meanings = json_object();
    auto_strset struct strset pairs = {0};
    const struct side *base = comparison->base, *work = comparison->work;
    for (const struct release *old = base->releases; old < base->releases + base->release_count; old++) {
        auto_free char *pair = str_format("%s %s", old->package->alias, old->name);
        strset_add(&pairs, pair);
        json_object_set_new_nocheck(meanings, old->package->alias, json_from_bytes(old->name));
    }
    for (struct release *now = work->releases; now < work->releases + work->release_count; now++) {
        const char *alias = now->package->alias, *meant = json_text(meanings, alias);
        auto_free char *pair = str_format("%s %s", alias, now->name);
        if (!meant || strset_has(&pairs, pair) || now->identity.direct)
            continue;
        auto_free char *was = str_format("%s means %s", alias, meant);
        auto_free char *is = str_format("%s means %s", alias, now->name);
        compare_tell_origin(comparison, now, was, is);
    }
}

/* The package that an override puts in the place of another, or NULL. The caller frees. */
static char *substitute_of(const struct override *override)
{
    auto_free char *name = spec_registry_name("", override->spec);
    return name && name[0] && !override_names(override, name) ? TAKE(name) : NULL;
}

static void compare_overrides(const struct comparison *comparison)
{
    const struct overrides *was = &comparison->base->tree.overrides, *now = &comparison->work->tree.overrides;
    auto_strset struct strset known = {0};
    for (size_t i = 0; i < was->count + now->count; i++) {
        const struct override *override = i < was->count ? &was->items[i] : &now->items[i - was->count];
        auto_free char *name = substitute_of(override);
        auto_free char *meaning = name ? str_format("%s means %s", override->key, name) : NULL;
        if (!name || !strset_add(&known, meaning) || i < was->count)
            continue;
        size_t count;
        struct release *release = releases_named(comparison->work, name, &count);
        if (count)
            compare_tell_origin(comparison, release, "no such override", meaning);
    }
}

void compare_origins(const struct comparison *comparison)
{
    const struct side *work = comparison->work;
    auto_strv struct strv configured = {0};
    auto_strset struct strset known = {0};
    list_registries(comparison, work->project.git_top, &configured);
    compare_registries(comparison, &configured);
    list_known_hosts(comparison, &configured, &known);
    for (struct release *now = work->releases; now < work->releases + work->release_count; now++) {
        const char *was = now->former ? now->former->place : NULL;
        if (!str_equal(was, now->place) && !(place_is_usual(now->place) && (!was || place_is_usual(was))))
            compare_tell_origin(comparison, now, was, now->place);
        compare_host(comparison, now, &known);
        if (now->former)
            compare_checksum(comparison, now);
    }
    compare_aliases(comparison);
    compare_overrides(comparison);
}
