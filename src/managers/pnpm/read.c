#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/npm/npmrc.h"
#include "managers/read/match_lockfile.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

#define LOCKFILE "pnpm-lock.yaml"
#define INSTALLED_LOCKFILE "node_modules/.pnpm/lock.yaml"

static const char *const groups[] = {"dependencies", "optionalDependencies", "devDependencies"};

static const json_t *member(const json_t *lock, const char *section, const char *key)
{
    return json_object_get(json_object_get(lock, section), key);
}

/* Under the hoisted linker, .modules.yaml says what pnpm itself nested. */
static bool pnpm_nested_it(const json_t *lock, const char *key, const char *location)
{
    auto_strv struct strv locations = {0};
    json_to_strv(member(lock, "hoistedLocations", key), &locations);
    return strv_has(&locations, location);
}

/* A reference is what follows the name in a key; or, for an alias, the whole key. */
static char *lookup(const struct match_step *step)
{
    const char *name = step->edge->name, *location = step->from->location, *reference = NULL;
    const json_t *owner = step->from_key ? member(step->lock, "snapshots", step->from_key)
                                         : member(step->lock, "importers", location[0] ? location : ".");
    for (size_t i = 0; !reference && i < COUNT_OF(groups); i++) {
        const json_t *value = member(owner, groups[i], name);
        reference = json_is_object(value) ? json_text(value, "version") : json_string_value(value);
    }
    if (!reference)
        return NULL;
    auto_free char *key = member(step->lock, "snapshots", reference) ? str_copy(reference)
                                                                     : str_format("%s@%s", name, reference);
    return !step->holder || pnpm_nested_it(step->lock, key, step->edge->to->location) ? TAKE(key) : NULL;
}

/* Peers and a patch's hash follow the key in parentheses. A path in the key may have parentheses too. */
static char *key_without_peers(const json_t *lock, const char *key)
{
    char *bare = str_copy(key);
    for (char *open; !member(lock, "packages", bare) && (open = strrchr(bare, '('));)
        *open = '\0';
    return bare;
}

static bool describe(const json_t *lock, const char *key, struct identity *identity)
{
    auto_free char *bare = key_without_peers(lock, key);
    const json_t *entry = member(lock, "packages", bare), *resolution = json_object_get(entry, "resolution");
    if (!entry)
        return false;
    match_describe_locator(bare, identity);
    identity->checksum = str_copy(json_text(resolution, "integrity"));
    if (!identity->version)
        identity->version = str_copy(json_text(entry, "version"));
    if (!identity->source)
        identity->source = str_copy(json_text(resolution, "tarball"));
    if (str_equal(json_text(resolution, "type"), "git") ||
        json_is_true(json_object_get(resolution, "gitHosted")) ||
        (identity->source && str_starts(identity->source, "https://codeload.github.com/")))
        identity->kind = SOURCE_GIT;
    else if (identity->kind == SOURCE_REGISTRY && json_object_get(resolution, "type"))
        identity->kind = SOURCE_UNKNOWN;
    return true;
}

static json_t *group(const json_t *lock, const char *key, const char *field)
{
    auto_free char *bare = str_equal(field, "peerDependencies") ? key_without_peers(lock, key) : NULL;
    return json_object_get(bare ? member(lock, "packages", bare) : member(lock, "snapshots", key), field);
}

/* A reference has the package's peers after it, and for an alias its name before it. */
static char *spec_of(const json_t *lock, const char *name, const char *reference)
{
    const bool aliased = member(lock, "snapshots", reference) != NULL;
    auto_free char *key = aliased ? str_copy(reference) : str_format("%s@%s", name, reference);
    auto_free char *bare = member(lock, "snapshots", key) ? key_without_peers(lock, key) : str_copy(key);
    const char *rest;
    free(spec_split(bare, &rest));
    return aliased && spec_kind(rest) == SOURCE_REGISTRY ? str_format("npm:%s", bare)
                                                         : str_format("%s", rest);
}

static bool check_linker(const char *root, const char *file, const json_t *settings, struct error *err)
{
    const char *store = json_text(settings, "virtualStoreDir");
    if (str_equal(json_text(settings, "nodeLinker"), "pnp"))
        return error_input(err,
                           "%s/%s: Plug'n'Play leaves no package directory to build in. "
                           "Set nodeLinker to isolated or hoisted",
                           root, file);
    if (store && !str_equal(store, ".pnpm") && !str_ends(store, "node_modules/.pnpm"))
        return error_input(err,
                           "%s/%s: the packages are in %s, not in node_modules/.pnpm. Unset virtualStoreDir, "
                           "remove node_modules, then run: stockade install",
                           root, file, store);
    return true;
}

/* Settings with which pnpm leaves no node_modules/.pnpm/lock.yaml for the whole project. */
static bool check_one_tree(const struct project *project, const json_t *settings, struct error *err)
{
    auto_npmrc struct npmrc npmrc = {0};
    const char *home = getenv("HOME");
    npmrc_read(project->root, home ? home : project->root, &npmrc);
    const json_t *shared = json_object_get(settings, "sharedWorkspaceLockfile");
    const char *shared_text = strv_getenv(&npmrc.settings, "npm_config_shared_workspace_lockfile"),
               *modules = json_text(settings, "modulesDir");
    if (!modules)
        modules = strv_getenv(&npmrc.settings, "npm_config_modules_dir");
    if (modules && !str_equal(path_name(modules), "node_modules"))
        return error_input(
            err,
            "pnpm would put the packages in %s, and Stockade builds only in node_modules. Unset "
            "modulesDir in pnpm-workspace.yaml, or modules-dir in .npmrc",
            modules);
    if (json_array_size(json_object_get(settings, "packages")) &&
        (shared ? json_is_false(shared) : str_equal(shared_text, "") || str_equal(shared_text, "false")))
        return error_input(
            err, "pnpm would keep a lockfile for each workspace, and Stockade reads one. Unset "
                 "sharedWorkspaceLockfile in pnpm-workspace.yaml, or shared-workspace-lockfile in .npmrc");
    return true;
}

bool pnpm_check(const struct project *project, bool frozen, struct error *err)
{
    auto_json json_t *settings = yaml_read_settings(project->root, PNPM_SETTINGS_FILE, err);
    if (!settings || !check_linker(project->root, PNPM_SETTINGS_FILE, settings, err) ||
        !check_one_tree(project, settings, err))
        return false;
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *lock = yaml_read_settings(project->root, LOCKFILE, err);
    return lock != NULL;
}

static json_t *read_lock(const struct reading *reading, const char *name, struct error *err)
{
    auto_json json_t *lock = reading_lockfile(reading, name, yaml_parse, err);
    const char *version = json_text(lock, "lockfileVersion");
    if (lock && (!version || !str_starts(version, "9.")))
        error_input(err,
                    "%s/%s: lockfileVersion is %s, and Stockade reads 9, from pnpm 9 to 12. Install with one "
                    "of those",
                    reading->tree->root, name, version ? version : "missing");
    else
        return TAKE(lock);
    return NULL;
}

bool pnpm_read(struct reading *reading, struct error *err)
{
    static const struct match_rules rules = {
        .lookup = lookup, .describe = describe, .group = group, .spec_of = spec_of};
    const char *root = reading->tree->root;
    auto_json json_t *modules =
        reading->on_disk ? yaml_read_settings(root, PNPM_MODULES_FILE, err) : json_object();
    if (!modules || !check_linker(root, PNPM_MODULES_FILE, modules, err))
        return false;
    if (reading->on_disk && !reading_check_if_edited(reading, PNPM_MODULES_FILE, err))
        return false;
    auto_json json_t *lock = read_lock(reading, reading->on_disk ? INSTALLED_LOCKFILE : LOCKFILE, err);
    if (!lock)
        return false;
    json_object_set(lock, "hoistedLocations", json_object_get(modules, "hoistedLocations"));
    return match_lockfile(reading, &rules, lock, json_object_get(lock, "snapshots"), err);
}

/*
 * Empties pendingBuilds, which pnpm 12 would run at its next install. pnpm 9, whose file is not JSON, runs
 * them only when asked to.
 */
bool pnpm_edit_record(const struct project *project, bool fetching, struct error *err)
{
    auto_free char *path = path_join(project->root, PNPM_MODULES_FILE);
    auto_json json_t *modules = fetching ? NULL : json_read(path, 0, err);
    json_t *pending = json_object_get(modules, "pendingBuilds");
    if (!json_array_size(pending))
        return true;
    json_array_clear(pending);
    return json_write(path, modules, JSON_INDENT(2), FILE_UNSYNCED, err);
}
