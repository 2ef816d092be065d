#include "base/path.h"
#include "base/str.h"
#include "npm/follow.h"
#include "npm/manager.h"
#include "npm/readers.h"
#include "npm/spec.h"

#include <string.h>

#define LOCKFILE "yarn.lock"
#define INTEGRITY_FILE "node_modules/.yarn-integrity"

/*
 * Yarn 1 keeps no map, and unpacks a tarball's own node_modules with the rest. It nests a package only below
 * another version of it, so one that is nested with no such need is not its work.
 */
static bool may_be_shipped(const struct follow_step *step)
{
    const struct tree_package *nested = step->edge->to, *holder = step->holder;
    auto_free char *above = path_parent(holder->location);
    const struct tree_package *outer = reading_resolve(step->reading, above, nested->alias);
    return step->holder_bundles || !outer ||
           (str_equal(outer->identity.version, nested->identity.version) &&
            str_equal(outer->identity.name, nested->identity.name));
}

static char *lookup(const struct follow_step *step)
{
    const struct tree_edge *edge = step->edge;
    if (step->holder && may_be_shipped(step))
        return NULL;
    auto_free char *pattern = str_format("%s@%s", edge->name, edge->spec);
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

/* Several specs may share an entry. It is the registry's only if they all ask the registry. */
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
            /* Yarn takes a hosted repository as a tarball, and does not prepare that. */
            identity->kind =
                resolved && str_starts(resolved, "https://codeload.") ? SOURCE_TARBALL : spec_kind(spec);
        } else if (real && aliased && !str_equal(real, identity->name)) {
            identity->kind = SOURCE_UNKNOWN;
        } else if (real) {
            free(identity->name);
            identity->name = TAKE(real);
            aliased = true;
        }
    }
    if (identity->kind == SOURCE_TARBALL && resolved && strstr(resolved, ".git#"))
        identity->kind = SOURCE_GIT;
    if (identity->kind == SOURCE_REGISTRY)
        identity->source[strcspn(identity->source, "#")] = '\0';
    return true;
}

static json_t *group(const json_t *lock, const char *key, const char *field)
{
    return json_object_get(json_object_get(lock, key), field);
}

/* .yarnrc can give Yarn a flag, as "--modules-folder" or "--install.modules-folder". */
static bool moves_modules(const char *root)
{
    auto_free char *path = path_join(root, ".yarnrc");
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    struct error unreadable;
    file_read(AT_FDCWD, path, JSON_MOST_BYTES, &text, &unreadable);
    strv_split(&lines, buffer_text(&text), '\n');
    strv_foreach (line, &lines) {
        const char *flag = strstr(line, "modules-folder");
        if (flag && !memchr(line, '#', (size_t)(flag - line)))
            return true;
    }
    return false;
}

bool yarn1_check(const struct project *project, bool frozen, struct error *err)
{
    if (json_is_true(json_object_get(json_object_get(project->manifest, "installConfig"), "pnp")))
        return error_input(err,
                           "%s/package.json: Plug'n'Play leaves no package directory to build in. "
                           "Remove installConfig.pnp",
                           project->root);
    if (moves_modules(project->root))
        return error_input(err, "%s/.yarnrc: Stockade builds only in node_modules. Remove --modules-folder",
                           project->root);
    if (!frozen && manager_has_conflict(project))
        return true;
    auto_json json_t *lock = lockfile_read(project->root, LOCKFILE, lockfile_parse_yarn1, err);
    return lock || err->code == ENOENT;
}

bool yarn1_read(struct reading *reading, struct error *err)
{
    static const struct follow_rules rules = {
        .keyless = true, .lookup = lookup, .describe = describe, .group = group, .omits_peers = true};
    if (reading->on_disk && faccessat(reading->root, INTEGRITY_FILE, F_OK, 0) < 0)
        return reading_missing(reading, INTEGRITY_FILE, err);
    auto_json json_t *lock = reading_lockfile(reading, LOCKFILE, lockfile_parse_yarn1, err);
    return lock && follow_read(reading, &rules, lock, lock, err);
}

/*
 * Yarn notes the flags of an install, and redoes it when they differ: a plain one would run every script, and
 * ours would delete what they built. So the note has our flag during a fetch, and lacks it otherwise.
 */
bool yarn1_remember(const struct project *project, bool fetching, struct error *err)
{
    auto_free char *path = path_join(project->root, INTEGRITY_FILE);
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
