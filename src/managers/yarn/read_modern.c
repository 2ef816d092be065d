#include "managers/yarn/yarn.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/read/match_lockfile.h"
#include "managers/yarn/pnp_map.h"
#include "managers/yarn/read_pnp.h"
#include "managers/yarn/settings_modern.h"
#include "os/file.h"
#include "tree/spec.h"

#include <string.h>
#include <sys/utsname.h>

#define LOCKFILE "yarn.lock"
#define ARCHIVE_URL "__archiveUrl="

/*
 * The `lock` in these rules is an index: {"entries": by locator, "descriptors": to locators, "places": to
 * locators}.
 */

static char *lookup(const struct match_step *step)
{
    const struct tree_edge *edge = step->edge;
    if (edge->to)
        return str_copy(json_text(json_object_get(step->lock, "places"), edge->to->location));
    auto_free char *descriptor =
        str_format("%s@%s%s", edge->name, strchr(edge->spec, ':') ? "" : "npm:", edge->spec);
    return str_copy(json_text(json_object_get(step->lock, "descriptors"), descriptor));
}

/* "NAME@patch:INNER#FILE" is the package INNER with a patch. Only the project or Yarn itself may patch it. */
static char *strip_patch(const char *locator)
{
    const char *rest;
    free(spec_split(locator, &rest));
    const char *inner = str_after(rest, "patch:"), *file = inner ? strchr(inner, '#') : NULL;
    const char *owner = file ? strstr(file, "locator=") : NULL;
    if (!file || (owner && !strstr(owner, "%40workspace%3A")) || (owner && strstr(owner, "%3A%3A")))
        return str_copy(locator);
    return spec_decode(inner, (size_t)(file - inner));
}

static bool describe(const json_t *lock, const char *key, struct identity *identity)
{
    const json_t *entry = json_object_get(json_object_get(lock, "entries"), key);
    if (!entry)
        return false;
    const char *rest;
    auto_free char *locator = strip_patch(key);
    auto_free char *name = spec_split(locator, &rest);
    const char *version = str_after(rest, "npm:"), *reference = version ? version : rest;
    const char *parameters = strstr(reference, "::");
    auto_free char *plain = str_format(
        "%s@%.*s", name, (int)(parameters ? (size_t)(parameters - reference) : strlen(reference)), reference);
    match_describe_locator(plain, identity);
    if (strstr(rest, "#commit="))
        identity->kind = SOURCE_GIT;
    const char *address = str_after(strstr(parameters ?: "", ARCHIVE_URL) ?: "", ARCHIVE_URL);
    if (address && !identity->source)
        identity->source = spec_decode(address, strcspn(address, "&"));
    if (!identity->version)
        identity->version = str_copy(json_text(entry, "version"));
    /* The checksum is of Yarn's own archive, so a prefix tells it from the registry's. A repository's is of
     * what its scripts made, which a grant comes before. */
    const char *checksum = identity->kind == SOURCE_GIT ? NULL : json_text(entry, "checksum");
    identity->checksum = checksum ? str_format("yarn-%s", checksum) : NULL;
    return true;
}

static json_t *group(const json_t *lock, const char *key, const char *field)
{
    return json_object_get(json_object_get(json_object_get(lock, "entries"), key), field);
}

static void index_entries(json_t *file, json_t *lock)
{
    const char *key;
    json_t *entry;
    json_object_foreach (file, key, entry) {
        json_t *locator = json_object_get(entry, "resolution");
        auto_strv struct strv descriptors = {0};
        if (!json_is_string(locator))
            continue;
        json_object_set(json_object_get(lock, "entries"), json_string_value(locator), entry);
        strv_split(&descriptors, key, ',');
        strv_foreach (descriptor, &descriptors)
            json_object_set(json_object_get(lock, "descriptors"), descriptor + strspn(descriptor, " "),
                            locator);
    }
}

static void index_places(json_t *state, json_t *lock)
{
    const char *key;
    const json_t *entry;
    json_object_foreach (state, key, entry) {
        auto_free char *locator = pnp_map_locked_locator(key);
        auto_strv struct strv locations = {0};
        json_to_strv(json_object_get(entry, "locations"), &locations);
        strv_foreach (location, &locations)
            json_object_set_new(json_object_get(lock, "places"), location, json_string(locator));
    }
}

bool yarn4_check(const struct project *project, bool frozen, struct error *err)
{
    bool mapped;
    if (!settings_modern_check(project->root, &mapped, err))
        return false;
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *old = lockfile_read(project->root, LOCKFILE, yarn1_parse_lockfile, err);
    auto_json json_t *lock = old ? NULL : yaml_read_settings(project->root, LOCKFILE, err);
    return old || lock;
}

static const struct match_rules rules = {
    .keyless = true, .lookup = lookup, .describe = describe, .group = group};

static json_t *read_index(const struct reading *reading, struct error *err)
{
    auto_json json_t *file =
        reading_lockfile(reading, LOCKFILE, reading->on_disk ? yaml_parse : yaml_parse_entries, err);
    json_t *lock = file ? json_pack("{s{}s{}s{}}", "entries", "descriptors", "places") : NULL;
    index_entries(file, lock);
    return lock;
}

/* Yarn's settings explain a missing record better than ENOENT does. */
static bool explain_missing(const struct reading *reading, struct error *err)
{
    const char *root = reading->tree->root;
    bool mapped;
    if (!settings_modern_check(root, &mapped, err) || !mapped)
        return false;
    error_input(err, "%s has no " PNP_RUNTIME ". Run: stockade install", root);
    err->code = ENOENT;
    return false;
}

static bool read_modules(struct reading *reading, struct error *err)
{
    auto_json json_t *state =
        reading->on_disk ? reading_lockfile(reading, YARN4_STATE_FILE, yaml_parse, err) : json_object();
    if (!state)
        return err->code == ENOENT && explain_missing(reading, err);
    auto_json json_t *lock = read_index(reading, err);
    if (!lock)
        return false;
    index_places(state, lock);
    return match_lockfile(reading, &rules, lock, json_object_get(lock, "entries"), err);
}

static bool read_map(struct reading *reading, struct error *err)
{
    auto_json json_t *lock = read_index(reading, err);
    if (lock && read_pnp(reading, &rules, lock, err))
        return true;
    /* After a fetch, ENOENT would pass for a project with nothing to install. */
    if (reading->fetch_began.tv_sec)
        err->code = 0;
    return false;
}

/* Under any other linker, Yarn removes the map. A repository can hold the map, and not all that it lists. */
static bool read_layout(struct reading *reading, struct error *err)
{
    const char *root = reading->tree->root;
    if (manager_has_file(root, PNP_RUNTIME) && (reading->on_disk || reading->either)) {
        reading->on_disk = true;
        if (read_map(reading, err))
            return true;
        if (!reading->either || err->code != ENOENT || reading->tree->mapped)
            return false;
        reading->on_disk = false;
    } else if (reading->either) {
        reading->on_disk = manager_has_file(root, YARN4_STATE_FILE);
    }
    return read_modules(reading, err);
}

/* A list of package.json's, such as "os", fits if any of its words does. */
static bool fits(const json_t *manifest, const char *field, const char *here)
{
    auto_strv struct strv words = {0};
    json_to_strv(json_object_get(manifest, field), &words);
    strv_foreach (word, &words)
        if (word[0] == '!' ? strcasecmp(word + 1, here) != 0 : strcasecmp(word, here) == 0)
            return true;
    return !words.count;
}

/* With `supportedArchitectures`, Yarn unpacks packages for other machines too, and does not build them. */
static void drop_foreign_scripts(struct tree *tree)
{
    struct utsname system;
    if (uname(&system) < 0)
        return;
    const char *cpu = str_equal(system.machine, "x86_64")    ? "x64"
                      : str_equal(system.machine, "aarch64") ? "arm64"
                                                             : system.machine;
    tree_foreach (package, tree) {
        if (package->role != TREE_INSTALLED ||
            (fits(package->manifest, "os", system.sysname) && fits(package->manifest, "cpu", cpu)))
            continue;
        auto_free char *label = identity_label(&package->identity);
        strv_addf(&tree->warnings, "%s is for another kind of machine, so its scripts do not run here",
                  label);
        reading_drop_scripts(package);
    }
}

bool yarn4_read(struct reading *reading, struct error *err)
{
    struct tree *tree = reading->tree;
    if (!read_layout(reading, err))
        return false;
    drop_foreign_scripts(tree);
    settings_modern_list_files(tree->root, &tree->manager_files);
    tree_foreach (package, tree) {
        if (package->archive)
            strv_take(&tree->manager_files, path_parent(package->archive));
    }
    strv_sort_unique(&tree->manager_files);
    return true;
}
