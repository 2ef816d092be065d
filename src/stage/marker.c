#include "stage/marker.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "os/nofollow.h"
#include "stage/delta.h"
#include "stage/metadata.h"
#include "stage/path_lock.h"

#include <stdio.h>

json_t *marker_read(const char *project, const char *package)
{
    struct error ignored; /* the package counts as not built, and its stage then reports the failure */
    auto_metadata struct metadata metadata = {0};
    auto_json json_t *record =
        metadata_find(&metadata, project, &ignored) ? metadata_valid_record(&metadata, package) : NULL;
    if (!record)
        return NULL;
    return json_pack("{sO? sO?}", "fingerprint", json_object_get(record, "fingerprint"), "note",
                     json_object_get(record, "note"));
}

bool marker_set(const char *project, const char *package, const char *fingerprint, const json_t *note,
                struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err))
        return false;
    auto_fd int lock = metadata_open_lock(&metadata, err);
    auto_strv struct strv paths = {0};
    strv_take(&paths, path_join("/", metadata_relative(&metadata, package)));
    if (lock < 0 || !path_lock_take(lock, &paths, NULL, err))
        return false;

    auto_json json_t *earlier = metadata_valid_record(&metadata, package);
    auto_json json_t *record = metadata_new_record(&metadata, package, fingerprint, note);
    if (json_text(earlier, "original"))
        json_object_set(record, "original", json_object_get(earlier, "original"));
    return metadata_put_record(&metadata, package, record, err);
}

bool marker_discard(const char *project, const char *package, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err))
        return false;
    /* The package moves into a transaction with no intent, which any recovery removes. */
    auto_free char *id = hash_random_hex(8);
    auto_free char *stage = str_format("%s/" METADATA_STAGES "/%s", metadata.path, id);
    auto_free char *aside = path_join(stage, "discarded");
    if (!nofollow_make_parents(aside, err))
        return false;
    const bool removed = rename(package, aside) == 0 || errno == ENOENT ||
                         (errno == EXDEV || errno == EACCES ? dir_remove(AT_FDCWD, package, err)
                                                            : error_errno(err, "remove %s", package));
    struct error ignored; /* the next recovery tries again */
    nofollow_remove(stage, &ignored);
    return removed;
}

/* Whether a file may exist, but cannot be read now. */
static bool is_unreadable(const char *file)
{
    auto_fd int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd < 0 && !nofollow_missing(errno);
}

/* A record or a token that cannot be read may still be valid, and the kept originals cannot be made again. */
static bool is_stale(const struct metadata *metadata, const char *file)
{
    struct error cause;
    auto_json json_t *record = json_read(file, JSON_ALLOW_NUL, &cause);
    if ((!record && cause.code && !nofollow_missing(cause.code)) ||
        json_integer_value(json_object_get(record, "version")) > METADATA_VERSION)
        return false;
    if (!json_text(record, "package"))
        return true;
    auto_free char *package = path_join(metadata->project, json_text(record, "package"));
    auto_free char *token = path_join(package, MARKER_FILE);
    auto_json json_t *valid = metadata_valid_record(metadata, package);
    return !valid && !is_unreadable(token);
}

static bool list_in(const struct metadata *metadata, const char *directory, struct strv *names,
                    struct error *err)
{
    auto_free char *path = path_join(metadata->path, directory);
    return dir_list(AT_FDCWD, path, names, err) || err->code == ENOENT;
}

static bool add_build(const struct metadata *metadata, const char *name, struct marker_builds *builds,
                      struct error *err)
{
    struct error ignored; /* a record that cannot be read marks nothing */
    auto_free char *file = str_format("%s/" METADATA_RECORDS "/%s", metadata->path, name);
    auto_json json_t *listed = metadata_read(file, &ignored);
    auto_free char *package = path_join(metadata->project, json_text(listed, "package") ?: "");
    auto_json json_t *record = listed ? metadata_valid_record(metadata, package) : NULL;
    const char *area = json_text(record, "original");
    if (!area || !path_stays_inside(area))
        return true;
    auto_free char *kept = metadata_entry(metadata, METADATA_ORIGINALS, package),
                   *list = path_join(kept, "list");
    struct stat status = {0};
    stat(list, &status); /* with no list there are no paths for the time to apply to */
    struct marker_build *build = MEM_APPEND(builds->items, builds->count);
    *build = (struct marker_build){.area = str_copy(area),
                                   .originals = path_join(kept, "tree"),
                                   .note = json_incref(json_object_get(record, "note")),
                                   .sealed = status.st_mtim};
    const bool loaded = delta_load(list, &build->paths, err);
    strv_sort_unique(&build->paths);
    return loaded;
}

bool marker_list_builds(const char *project, struct marker_builds *builds, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    auto_strv struct strv names = {0};
    if (!metadata_find(&metadata, project, err) || !list_in(&metadata, METADATA_ORIGINALS, &names, err))
        return false;
    strv_foreach (name, &names)
        if (!add_build(&metadata, name, builds, err))
            return false;
    return true;
}

void marker_builds_free(struct marker_builds *builds)
{
    for (size_t i = 0; i < builds->count; i++) {
        free(builds->items[i].area);
        free(builds->items[i].originals);
        strv_free(&builds->items[i].paths);
        json_decref(builds->items[i].note);
    }
    free(builds->items);
    *builds = (struct marker_builds){0};
}

bool marker_sweep(const char *project, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    auto_strv struct strv names = {0}, stages = {0};
    if (!metadata_find(&metadata, project, err) || !list_in(&metadata, METADATA_RECORDS, &names, err))
        return false;
    auto_fd int lock = -1;
    strv_foreach (name, &names) {
        auto_free char *record = str_format("%s/" METADATA_RECORDS "/%s", metadata.path, name);
        auto_free char *original = str_format("%s/" METADATA_ORIGINALS "/%s", metadata.path, name);
        if (!is_stale(&metadata, record))
            continue;
        /*
         * In a transaction, live or crashed, a marker can look stale for a while. In doubt, the sweep is left
         * to a later run.
         */
        if (lock < 0) {
            if ((lock = metadata_open_lock(&metadata, err)) < 0)
                return false;
            if (!path_lock_try_all(lock) || !list_in(&metadata, METADATA_STAGES, &stages, err) ||
                stages.count)
                return true;
        }
        if (is_stale(&metadata, record) && !(nofollow_remove(original, err) && nofollow_remove(record, err)))
            return false;
    }
    return true;
}
