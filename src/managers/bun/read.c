#include "managers/bun/bun.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/read/match_lockfile.h"
#include "os/file.h"
#include "tree/spec.h"

#include <string.h>

#define LOCKFILE "bun.lock"

enum {
    NEWEST_LOCKFILE = 2
};

static const json_t *entry_of(const json_t *lock, const char *key)
{
    return json_object_get(json_object_get(lock, "packages"), key);
}

/* Drops the last name of a key: "a/@s/b" becomes "a". */
static void drop_last_name(char *key)
{
    char *slash = strrchr(key, '/');
    *(slash ? slash : key) = '\0';
    if (path_name(key)[0] == '@')
        drop_last_name(key);
}

/* A key is the names on the way to a package in a hoisted tree, so it is searched for upward, as in Node. */
static char *lookup(const struct match_step *step)
{
    const json_t *workspace =
        json_object_get(json_object_get(step->lock, "workspaces"), step->from->location);
    const char *own = step->from->location[0] ? json_text(workspace, "name") : NULL;
    auto_free char *above = str_copy(step->from_key ? step->from_key : own ? own : "");
    for (;; drop_last_name(above)) {
        auto_free char *key = str_format("%s%s%s", above, above[0] ? "/" : "", step->edge->name);
        if (!entry_of(step->lock, key) && above[0])
            continue;
        /* A package inside another is Bun's work only if its key nests it there too. */
        const bool fits = !step->holder ||
                          (str_equal(above, step->holder_key) && !strstr(step->holder->location, "/.bun/"));
        return fits ? TAKE(key) : NULL;
    }
}

/* An entry is [locator, a registry package's URL or "", details, checksum]. Some sources omit items. */
static bool describe(const json_t *lock, const char *key, struct identity *identity)
{
    const json_t *entry = entry_of(lock, key), *item;
    const char *locator = json_string_value(json_array_get(entry, 0)),
               *url = json_string_value(json_array_get(entry, 1));
    if (!locator)
        return false;
    match_describe_locator(locator, identity);
    if (!identity->source && url && url[0])
        identity->source = str_copy(url);
    size_t index;
    json_array_foreach (entry, index, item) {
        if (json_is_true(json_object_get(item, "bundled")))
            identity->kind = SOURCE_BUNDLED;
        if (index > 1 && !identity->checksum && json_is_string(item) &&
            str_starts(json_string_value(item), "sha"))
            identity->checksum = str_copy(json_string_value(item));
    }
    return true;
}

static json_t *group(const json_t *lock, const char *key, const char *field)
{
    const json_t *item;
    size_t index;
    json_array_foreach (entry_of(lock, key), index, item)
        if (json_is_object(item))
            return json_object_get(item, field);
    return NULL;
}

static bool check_version(const char *root, const json_t *lock, struct error *err)
{
    const json_int_t version = json_integer_value(json_object_get(lock, "lockfileVersion"));
    return version <= NEWEST_LOCKFILE ||
           error_input(err, "%s/%s: lockfileVersion %lld is newer than this Stockade reads. Update Stockade",
                       root, LOCKFILE, (long long)version);
}

static bool check_not_binary(const struct project *project, struct error *err)
{
    auto_free char *path = manager_lockfile(project->manager, project->root);
    return !path || str_ends(path, LOCKFILE) ||
           error_input(err,
                       "%s is Bun's old binary lockfile. Convert it, then delete it: "
                       "bun install --save-text-lockfile --frozen-lockfile --lockfile-only",
                       path);
}

bool bun_check(const struct project *project, bool frozen, struct error *err)
{
    (void)frozen; /* Bun mends no merge conflict: it would drop the lockfile */
    if (!check_not_binary(project, err))
        return false;
    auto_json json_t *lock = lockfile_read(project->root, LOCKFILE, bun_parse_lockfile, err);
    bun_note_locked(project, lock);
    return lock ? check_version(project->root, lock, err) : err->code == ENOENT;
}

bool bun_read(struct reading *reading, struct error *err)
{
    static const struct match_rules rules = {.lookup = lookup, .describe = describe, .group = group};
    if (!check_not_binary(reading->project, err))
        return false;
    if (reading->on_disk && faccessat(reading->root, "node_modules", F_OK, 0) < 0)
        return reading_missing(reading, "node_modules", err);
    auto_json json_t *lock =
        reading_lockfile(reading, LOCKFILE, reading->on_disk ? bun_parse_lockfile : bun_parse_entries, err);
    if (!lock || !check_version(reading->tree->root, lock, err) ||
        !match_lockfile(reading, &rules, lock, json_object_get(lock, "packages"), err))
        return false;
    bun_take_promises(reading->project, lock, reading->tree);
    return true;
}
