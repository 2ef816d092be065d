/*
 * The cache has a file for each first byte of a key: {"version": 1, "releases": {KEY: {"scripts", "gypfile",
 * "gyp"}}}, the oldest release first.
 */
#include "managers/peek/known.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "tree/manifest.h"

enum {
    FORMAT = 1,
    MOST_IN_FILE = 64,
    MOST_ENTRY_BYTES = 4096,
};

void peek_catalog(const struct peek_request *request, struct peek *peek)
{
    const struct identity *release = &peek->package->identity;
    /* The catalog does not tell an implied node-gyp from a script, and only the first would run. */
    if (!request->catalog || release->kind != SOURCE_REGISTRY || peek->package->promise == TREE_PROMISES_NONE)
        return;
    auto_free char *digest = peek_digest(release->checksum);
    auto_json json_t *entry = digest ? catalog_entry(request->catalog, release->name) : NULL;
    const json_t *measured = json_object_get(json_object_get(entry, "measured"), release->version ?: "");
    if (json_object_get(measured, "scripts") && str_equal(json_text(measured, "integrity"), digest))
        peek_answer(peek, PEEK_CATALOG, measured, false);
}

char *peek_cache_dir(const struct peek_request *request)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    struct error homeless;
    return user_dirs_find(&user_dirs, &homeless) && !peek_is_in_working_tree(request, user_dirs.cache)
               ? path_join(user_dirs.cache, "peek")
               : NULL;
}

/* Two managers may unpack one crafted tarball differently. */
static bool find_key(const struct peek_request *request, const struct peek *peek, struct hash *key)
{
    const struct identity *release = peek_release_of(request, peek);
    auto_free char *digest = release->kind == SOURCE_GIT ? NULL : peek_digest(release->checksum);
    if (!digest || str_starts(digest, "sha1-"))
        return false;
    auto_free char *text =
        str_format("%s\n%s\n%s", peek_side_of(request, peek)->project->manager->name, digest, release->name);
    *key = hash_text(text);
    return true;
}

static char *file_of(const char *dir, const struct hash *key)
{
    return str_format("%s/%.2s.json", dir, key->hex);
}

static json_t *read_releases(const char *path)
{
    struct error unreadable; /* the releases are fetched again */
    auto_json json_t *file = json_read(path, 0, &unreadable);
    json_t *releases = json_object_get(file, "releases");
    return json_integer_value(json_object_get(file, "version")) == FORMAT && json_is_object(releases)
               ? json_incref(releases)
               : json_object();
}

void peek_recall(const struct peek_request *request, struct peek *peeks, size_t count)
{
    auto_free char *dir = count ? peek_cache_dir(request) : NULL;
    auto_json json_t *files = json_object();
    for (struct peek *peek = peeks; dir && peek < peeks + count; peek++) {
        struct hash key;
        if (!peek_is_open(peek) || !find_key(request, peek, &key))
            continue;
        auto_free char *path = file_of(dir, &key);
        if (!json_object_get(files, path_name(path)))
            json_object_set_new(files, path_name(path), read_releases(path));
        const json_t *entry = json_object_get(json_object_get(files, path_name(path)), key.hex);
        if (json_is_object(json_object_get(entry, "scripts")))
            peek_answer(peek, PEEK_CACHE, entry, json_is_true(json_object_get(entry, "gyp")));
    }
}

void peek_remember(const struct peek_request *request, const struct peek *peek, const json_t *manifest,
                   bool gyp)
{
    auto_free char *dir = peek_cache_dir(request);
    auto_json json_t *entry = json_pack("{s{} sb sb}", "scripts", "gypfile",
                                        !json_is_false(json_object_get(manifest, "gypfile")), "gyp", gyp);
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (manifest_script(manifest, lifecycle_name(event)))
            json_object_set_new(json_object_get(entry, "scripts"), lifecycle_name(event),
                                json_from_bytes(manifest_script(manifest, lifecycle_name(event))));
    struct hash key;
    struct error unwritable; /* the release is fetched again */
    if (!dir || !find_key(request, peek, &key) || json_dumpb(entry, NULL, 0, 0) > MOST_ENTRY_BYTES ||
        !dir_make_all(dir, 0700, &unwritable))
        return;
    auto_free char *path = file_of(dir, &key);
    json_t *releases = read_releases(path);
    auto_json json_t *file = json_pack("{si so}", "version", FORMAT, "releases", releases);
    json_object_set(releases, key.hex, entry);
    while (json_object_size(releases) > MOST_IN_FILE)
        json_object_del(releases, json_object_iter_key(json_object_iter(releases)));
    json_write(path, file, JSON_COMPACT, FILE_UNSYNCED, &unwritable);
}
