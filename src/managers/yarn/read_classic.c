#include "managers/yarn/yarn.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/read/match_lockfile.h"
#include "managers/settings.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

#define LOCKFILE "yarn.lock"

/* What Node would find by the same name, were it not for the nested package that the step leads to. */
static const struct tree_package *outer_package(const struct match_step *step)
{
    auto_free char *above = path_parent(step->holder->location);
    return reading_resolve(step->reading, above, step->edge->to->alias);
}

/*
 * Yarn 1 does not record where it put packages, and unpacks a tarball's own node_modules with the rest. Yarn
 * itself nests only what an entry asks for, and never below an outer copy of the same release.
 */
static bool came_in_tarball(const struct match_step *step, const char *pattern)
{
    const struct identity *nested = &step->edge->to->identity;
    const struct tree_package *outer = outer_package(step);
    const char *version = json_text(json_object_get(step->lock, pattern), "version") ?: nested->version;
    return (step->from_key && !step->edge->locked) || (outer && str_equal(outer->identity.version, version) &&
                                                       str_equal(outer->identity.name, nested->name));
}

/* Yarn hoists before it omits devDependencies, so the release that won the outer place may be absent. */
static bool has_other_version(const struct match_step *step)
{
    const char *pattern, *spec;
    const json_t *entry;
    json_object_foreach (step->lock, pattern, entry) {
        auto_free char *name = spec_split(pattern, &spec);
        if (str_equal(name, step->edge->name) &&
            !str_equal(json_text(entry, "version"), step->edge->to->identity.version))
            return true;
    }
    return false;
}

static const char *doubt(const struct match_step *step)
{
    return step->holder && (step->holder_bundles || (!outer_package(step) && !has_other_version(step)))
               ? "it may have come in the tarball of the package that holds it"
               : NULL;
}

static char *lookup(const struct match_step *step)
{
    const struct tree_edge *edge = step->edge;
    auto_free char *pattern = str_format("%s@%s", edge->name, edge->locked ?: edge->spec);
    if (step->holder && !spec_is_local(edge->locked) && came_in_tarball(step, pattern))
        return NULL;
    if (json_object_get(step->lock, pattern))
        return TAKE(pattern);
    /* Yarn writes a path as it is from the root. */
    const char *path = str_after(edge->spec, "file:");
    auto_free char *moved =
        path_join(step->from->location[0] ? step->from->location : ".", path ? path : edge->spec);
    path_clean(moved);
    auto_free char *dotted = str_format("%s@file:./%s", edge->name, moved);
    return json_object_get(step->lock, dotted) ? TAKE(dotted) : str_format("%s@file:%s", edge->name, moved);
}

/* Whether Yarn fetches what is at this address with git. */
static bool is_cloned(const char *resolved)
{
    static const char *const hosts[] = {"github.com/", "gitlab.com/", "bitbucket.com/", "bitbucket.org/"};
    const char *host = str_after(resolved, "https://") ?: str_after(resolved, "http://");
    if (!host)
        return spec_kind(resolved) == SOURCE_GIT;
    host = memchr(host, '@', strcspn(host, "/")) ? strchr(host, '@') + 1 : host;
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        const char *path = str_after(host, hosts[i]);
        if (path && strchr(path, '/') && strchr(path, '/') == strrchr(path, '/'))
            return true;
    }
    return strstr(resolved, ".git#") != NULL;
}

/* Several specs may share an entry. The package is the registry's only if they all ask the registry. */
static bool describe(const json_t *lock, const char *key, struct identity *identity)
{
    const json_t *entry = json_object_get(lock, key), *pattern;
    if (!entry)
        return false;
    const char *resolved = json_text(entry, "resolved"), *spec;
    identity->name = spec_split(key, &spec);
    identity->version = str_copy(json_text(entry, "version"));
    identity->checksum = str_copy(json_text(entry, "integrity"));
    identity->source = str_copy(resolved ? resolved : spec);
    identity->kind = SOURCE_REGISTRY;
    bool aliased = false;
    size_t index;
    json_array_foreach (json_object_get(entry, "patterns"), index, pattern) {
        free(spec_split(json_string_value(pattern), &spec));
        auto_free char *real = str_starts(spec, "npm:") ? spec_registry_name("", spec) : NULL;
        if (spec_kind(spec) != SOURCE_REGISTRY) {
            identity->kind = spec_kind(spec);
        } else if (real && aliased && !str_equal(real, identity->name)) {
            identity->kind = SOURCE_UNKNOWN;
        } else if (real) {
            free(identity->name);
            identity->name = TAKE(real);
            aliased = true;
        }
    }
    /* Yarn takes a public hosted repository as a tarball, and does not prepare that. */
    if (resolved && identity->kind != SOURCE_REGISTRY &&
        (identity->kind == SOURCE_GIT || is_cloned(resolved)))
        identity->kind = is_cloned(resolved) ? SOURCE_GIT : SOURCE_TARBALL;
    if (identity->kind == SOURCE_REGISTRY)
        identity->source[strcspn(identity->source, "#")] = '\0';
    return true;
}

static json_t *group(const json_t *lock, const char *key, const char *field)
{
    return json_object_get(json_object_get(lock, key), field);
}

bool yarn1_check(const struct project *project, bool frozen, struct error *err)
{
    if (json_is_true(json_object_get(json_object_get(project->manifest, "installConfig"), "pnp")))
        return error_input(err,
                           "%s/package.json: Plug'n'Play leaves no package directory to build in. "
                           "Remove installConfig.pnp",
                           project->root);
    /* A .yarnrc can give Yarn any flag. */
    static const char *const moving[] = {"modules-folder", "pnp", "enable-pnp"};
    for (size_t i = 0; i < COUNT_OF(moving); i++) {
        const json_t *value = manager_setting(project, moving[i]);
        if (value && !json_is_false(value))
            return error_input(
                err,
                "Stockade builds only in node_modules. Remove --%s from the command line, or from .yarnrc",
                moving[i]);
    }
    if (manager_setting(project, "cwd") && !manager_option(project, "cwd"))
        return error_input(
            err, "--cwd in a .yarnrc would install outside this project. Give it on the command line");
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *lock = lockfile_read(project->root, LOCKFILE, yarn1_parse_lockfile, err);
    return lock || err->code == ENOENT;
}

/* Counts a name's local specs in the manifests, the overrides and the entries of omitted directories. */
static size_t count_declared(const struct tree *tree, json_t *lock, const char *name)
{
    size_t count = 0;
    tree_foreach (package, tree) {
        for (size_t i = 0; i < package->edge_count; i++) {
            const struct tree_edge *edge = &package->edges[i];
            count +=
                str_equal(edge->name, name) && (spec_is_local(edge->spec) || spec_is_local(edge->locked));
        }
    }
    for (size_t i = 0; i < tree->overrides.count; i++)
        count +=
            override_names(&tree->overrides.items[i], name) && spec_is_local(tree->overrides.items[i].spec);
    const char *key, *spec;
    const json_t *entry;
    json_object_foreach (lock, key, entry) {
        free(spec_split(key, &spec));
        if (spec_is_local(spec) && !spec_is_archive(spec))
            count += spec_is_local(json_text(group(lock, key, "dependencies"), name)) ||
                     spec_is_local(json_text(group(lock, key, "optionalDependencies"), name));
    }
    return count;
}

/*
 * Yarn 1 installs what the registry says that a package needs, and locks what its tarball says. Where the two
 * differ, only its list of all patterns shows that a path was asked for.
 */
static bool find_undeclared(struct tree *tree, json_t *lock, struct error *err)
{
    auto_free char *path = path_join(tree->root, YARN1_INTEGRITY_FILE);
    auto_json json_t *integrity = json_read(path, 0, err);
    if (!integrity) {
        const struct error cause = *err;
        return error_input(err, "%s. Remove node_modules, then run: stockade install", cause.text);
    }
    auto_strv struct strv names = {0};
    const char *pattern, *spec;
    const json_t *value;
    json_object_foreach (json_object_get(integrity, "lockfileEntries"), pattern, value) {
        auto_free char *name = spec_split(pattern, &spec);
        if (!spec_is_local(spec))
            continue;
        size_t earlier = 0;
        strv_foreach (other, &names)
            earlier += str_equal(other, name);
        if (earlier >= count_declared(tree, lock, name))
            strv_add(&tree->undeclared, pattern);
        strv_take(&names, TAKE(name));
    }
    return true;
}

bool yarn1_read(struct reading *reading, struct error *err)
{
    static const struct match_rules rules = {.keyless = true,
                                             .lookup = lookup,
                                             .doubt = doubt,
                                             .describe = describe,
                                             .group = group,
                                             .omits_peers = true};
    if (reading->on_disk && faccessat(reading->root, YARN1_INTEGRITY_FILE, F_OK, 0) < 0)
        return reading_missing(reading, YARN1_INTEGRITY_FILE, err);
    auto_json json_t *lock = reading_lockfile(
        reading, LOCKFILE, reading->on_disk ? yarn1_parse_lockfile : yarn1_parse_entries, err);
    if (!lock || !match_lockfile(reading, &rules, lock, lock, err))
        return false;
    return !reading->on_disk || find_undeclared(reading->tree, lock, err);
}

/*
 * Yarn records the flags of an install, and installs again when they differ: a plain install would run every
 * script, and Stockade's would delete what the scripts built. So the record has the ignoreScripts flag during
 * a fetch, and lacks it otherwise.
 */
bool yarn1_edit_record(const struct project *project, bool fetching, struct error *err)
{
    auto_free char *path = path_join(project->root, YARN1_INTEGRITY_FILE);
    auto_json json_t *integrity = json_read(path, 0, err);
    json_t *flags = json_object_get(integrity, "flags");
    if (!json_is_array(flags))
        return true; /* Yarn will write it anew */
    for (size_t i = json_array_size(flags); i-- > 0;)
        if (str_equal(json_string_value(json_array_get(flags, i)), "ignoreScripts"))
            json_array_remove(flags, i);
    if (fetching)
        json_array_insert_new(flags, 0, json_string("ignoreScripts"));
    return json_write(path, integrity, JSON_INDENT(2), FILE_UNSYNCED, err);
}
