#include "managers/yarn/yarn.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/read/match_lockfile.h"
#include "os/file.h"
#include "tree/spec.h"

#include <string.h>

#define LOCKFILE "yarn.lock"
#define STATE_FILE "node_modules/.yarn-state.yml"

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

/* A package with peers has "virtual:HASH#" before its reference, once for each set of them. */
static void index_places(json_t *state, json_t *lock)
{
    const char *key, *rest;
    const json_t *entry;
    json_object_foreach (state, key, entry) {
        auto_free char *name = spec_split(key, &rest);
        if (str_starts(rest, "virtual:") && strchr(rest, '#'))
            rest = strchr(rest, '#') + 1;
        auto_strv struct strv locations = {0};
        json_to_strv(json_object_get(entry, "locations"), &locations);
        strv_foreach (location, &locations)
            json_object_set_new(json_object_get(lock, "places"), location, json_sprintf("%s@%s", name, rest));
    }
}

/* Yarn takes a setting from the environment, else from the nearest .yarnrc.yml at or above the project or in
 * HOME. */
static bool find_linker(const char *dir, char **linker, struct error *err)
{
    auto_json json_t *settings = yaml_read_settings(dir, ".yarnrc.yml", err);
    auto_free char *parent = path_parent(dir);
    *linker = str_copy(json_text(settings, "nodeLinker"));
    return settings && (*linker || str_equal(parent, dir) || find_linker(parent, linker, err));
}

static bool check_linker(const char *root, struct error *err)
{
    auto_free char *linker = str_copy(getenv("YARN_NODE_LINKER"));
    const char *home = getenv("HOME");
    if ((!linker && !find_linker(root, &linker, err)) ||
        (!linker && home && !find_linker(home, &linker, err)))
        return false;
    return str_equal(linker, "node-modules") ||
           error_input(err,
                       "Yarn would use %s here, and Stockade builds only in a plain node_modules. "
                       "Put \"nodeLinker: node-modules\" in %s/.yarnrc.yml",
                       str_equal(linker, "pnpm") ? "its pnpm linker" : "Plug'n'Play", root);
}

bool yarn4_check(const struct project *project, bool frozen, struct error *err)
{
    if (!check_linker(project->root, err))
        return false;
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *old = lockfile_read(project->root, LOCKFILE, yarn1_parse_lockfile, err);
    auto_json json_t *lock = old ? NULL : yaml_read_settings(project->root, LOCKFILE, err);
    return old || lock;
}

bool yarn4_read(struct reading *reading, struct error *err)
{
    static const struct match_rules rules = {
        .keyless = true, .lookup = lookup, .describe = describe, .group = group};
    auto_json json_t *state =
        reading->on_disk ? reading_lockfile(reading, STATE_FILE, yaml_parse, err) : json_object();
    struct error bad_linker; /* explains a missing state file better than ENOENT does */
    if (!state && err->code == ENOENT && !check_linker(reading->tree->root, &bad_linker))
        *err = bad_linker;
    auto_json json_t *file = state ? reading_lockfile(reading, LOCKFILE, yaml_parse, err) : NULL;
    if (!file)
        return false;
    auto_json json_t *lock = json_pack("{s{}s{}s{}}", "entries", "descriptors", "places");
    index_entries(file, lock);
    index_places(state, lock);
    if (!match_lockfile(reading, &rules, lock, json_object_get(lock, "entries"), err))
        return false;
    /* Yarn has packed each repository before Stockade sees it, or not at all. */
    tree_foreach (package, reading->tree)
        package->needs_prepare = false;
    return true;
}
