#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/read/match_lockfile.h"
#include "managers/settings.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

#define LOCKFILE "pnpm-lock.yaml"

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

/*
 * pnpm fetches by the resolution, whatever the key says. With no checksum to show a difference, this is the
 * source that the resolution names if the key has another; else NULL. The caller frees.
 */
static char *other_source(const json_t *resolution, const char *source)
{
    const char *tarball = json_text(resolution, "tarball"), *commit = json_text(resolution, "commit"),
               *directory = json_text(resolution, "directory"), *path = json_text(resolution, "path");
    auto_free char *inside = str_format("%s%s", path ? "path:" : "", path ?: "");
    auto_free char *end = commit ? str_format("#%s%s%s", commit, path ? "&" : "", inside) : NULL;
    auto_free char *named = commit      ? str_format("git+%s%s", json_text(resolution, "repo") ?: "", end)
                            : directory ? str_format("file:%s", directory)
                            : tarball   ? str_format("%s%s%s", tarball, path ? "#" : "", inside)
                                        : NULL;
    return json_text(resolution, "integrity") || (commit ? str_ends(source, end) : str_equal(source, named))
               ? NULL
               : TAKE(named);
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
    char *other = identity->source ? other_source(resolution, identity->source)
                                   : str_copy(json_text(resolution, "tarball"));
    if (other) {
        free(identity->source);
        identity->source = other;
    }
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

/* `where` says where the user set it. From pnpm 12 on it can be an object. */
static bool check_linker(const char *where, const json_t *setting, struct error *err)
{
    const char *linker = json_string_value(setting) ?: json_text(setting, "type");
    return !linker || str_equal(linker, "isolated") || str_equal(linker, "hoisted") ||
           error_input(
               err,
               "%s: with the nodeLinker \"%s\", pnpm leaves no package directory of this project's own to "
               "build in. Set nodeLinker to isolated or hoisted, remove node_modules, then run: stockade "
               "install",
               where, linker);
}

static bool check_store(const char *where, const char *store, struct error *err)
{
    return !store || str_equal(store, ".pnpm") || str_ends(store, "node_modules/.pnpm") ||
           error_input(err,
                       "%s: the packages are in %s, not in node_modules/.pnpm. Unset virtualStoreDir and "
                       "enableGlobalVirtualStore, remove node_modules, then run: stockade install",
                       where, store);
}

/* Settings with which pnpm leaves no node_modules/.pnpm/lock.yaml for the whole project. */
static bool check_layout(const struct project *project, struct error *err)
{
    const char *modules = json_string_value(manager_setting(project, "modules-dir")),
               *lockfiles = json_string_value(manager_setting(project, "lockfile-dir"));
    auto_free char *lockfile_dir = path_join(project->root, lockfiles ?: "");
    path_clean(lockfile_dir);
    if (!check_linker("pnpm's settings", manager_setting(project, "node-linker"), err) ||
        !check_store("pnpm's settings", json_string_value(manager_setting(project, "virtual-store-dir")),
                     err))
        return false;
    if (modules && !str_equal(path_name(modules), "node_modules"))
        return error_input(
            err,
            "pnpm would put the packages in %s, and Stockade builds only in node_modules. Unset "
            "modulesDir in pnpm-workspace.yaml, or modules-dir in .npmrc",
            modules);
    if (!str_equal(lockfile_dir, project->root))
        return error_input(err,
                           "pnpm would put the lockfile and the packages in %s, outside this project. Unset "
                           "lockfileDir in pnpm-workspace.yaml, or lockfile-dir in .npmrc",
                           lockfile_dir);
    if (project->workspaces.count && json_is_false(manager_setting(project, "shared-workspace-lockfile")))
        return error_input(
            err, "pnpm would keep a lockfile for each workspace, and Stockade reads one. Unset "
                 "sharedWorkspaceLockfile in pnpm-workspace.yaml, or shared-workspace-lockfile in .npmrc");
    return true;
}

bool pnpm_check(const struct project *project, bool frozen, struct error *err)
{
    auto_json json_t *settings = yaml_read_settings(project->root, PNPM_SETTINGS_FILE, err);
    if (!settings || !check_layout(project, err) || !pnpm_check_tools(project, err))
        return false;
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *lock = yaml_read_settings(project->root, LOCKFILE, err);
    return lock != NULL;
}

static json_t *read_lock(const struct reading *reading, const char *name, struct error *err)
{
    auto_json json_t *lock =
        reading_lockfile(reading, name, reading->on_disk ? yaml_parse : yaml_parse_entries, err);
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

const char *pnpm_installed_lockfile(const struct project *project)
{
    static const char inner[] = "node_modules/.pnpm/lock.yaml", outer[] = TREE_OUTER_STORE "/lock.yaml";
    const bool moved =
        project->outside && !manager_has_file(project->root, inner) && manager_has_file(project->root, outer);
    return moved ? outer : inner;
}

bool pnpm_read(struct reading *reading, struct error *err)
{
    static const struct match_rules rules = {
        .lookup = lookup, .describe = describe, .group = group, .spec_of = spec_of};
    const char *root = reading->tree->root;
    auto_json json_t *modules =
        reading->on_disk ? yaml_read_settings(root, PNPM_MODULES_FILE, err) : json_object();
    auto_free char *where = path_join(root, PNPM_MODULES_FILE);
    const char *store = json_text(modules, "virtualStoreDir");
    reading->tree->traits.outer_store = reading->project->outside && str_equal(store, "../" TREE_OUTER_STORE);
    if (!modules || !check_linker(where, json_object_get(modules, "nodeLinker"), err) ||
        !(reading->tree->traits.outer_store || check_store(where, store, err)))
        return false;
    if (reading->on_disk && !reading_check_if_edited(reading, PNPM_MODULES_FILE, err))
        return false;
    auto_json json_t *lock =
        read_lock(reading, reading->on_disk ? pnpm_installed_lockfile(reading->project) : LOCKFILE, err);
    if (!lock)
        return false;
    json_object_set(lock, "hoistedLocations", json_object_get(modules, "hoistedLocations"));
    if (reading->on_disk && !pnpm_add_tools(reading, lock, err))
        return false;
    return match_lockfile(reading, &rules, lock, json_object_get(lock, "snapshots"), err);
}

/* pnpm 9 writes YAML, in which each item of the list has a line. */
static bool empty_yaml_list(const char *path, const struct buffer *content, struct error *err)
{
    const char *text = buffer_text(content), *start = strstr(text, "\npendingBuilds:\n");
    if (!start)
        return true;
    const char *end = strchr(start + 1, '\n');
    while (end[0] && end[1] == ' ')
        end = strchrnul(end + 1, '\n');
    auto_free char *edited = str_format("%.*s\npendingBuilds: []%s", (int)(start - text), text, end);
    return file_replace(path, edited, strlen(edited), 0666, FILE_UNSYNCED, err);
}

/* Empties pendingBuilds, which pnpm 12 would run at its next install, and which the next fetch is to fill
 * anew. */
bool pnpm_edit_record(const struct project *project, bool fetching, struct error *err)
{
    auto_free char *path = path_join(project->root, PNPM_MODULES_FILE);
    auto_buffer struct buffer content = {0};
    if (fetching || !file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return true;
    auto_json json_t *modules = json_parse(path, buffer_text(&content), content.length, 0, err);
    json_t *pending = json_object_get(modules, "pendingBuilds");
    if (!modules)
        return empty_yaml_list(path, &content, err);
    if (!json_array_size(pending))
        return true;
    json_array_clear(pending);
    return json_write(path, modules, JSON_INDENT(2), FILE_UNSYNCED, err);
}
