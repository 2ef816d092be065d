#include "stage/built/marker.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "stage/built/package_record.h"
#include "stage/built/version1.h"
#include "stage/path_lock.h"
#include "stage/snapshot.h"

static void read_record(struct package_record *record, const char *project, const char *package)
{
    struct error ignored; /* the package counts as unknown, and its stage then reports the failure */
    auto_metadata struct metadata metadata = {0};
    if (metadata_find(&metadata, project, &ignored))
        package_record_read(record, &metadata, package);
}

/* Changes with any file of the package itself, and with the names of the packages in it. */
static struct hash digest_files(const char *package)
{
    auto_snapshot struct snapshot snapshot = {0};
    auto_strv struct strv nested = {0}, names = {0};
    auto_buffer struct buffer text = {0};
    struct error ignored; /* a package that cannot be walked cannot be staged either */
    auto_free char *modules = path_join(package, "node_modules");
    dir_list(AT_FDCWD, modules, &names, &ignored);
    strv_foreach (name, &names) {
        if (!str_equal(name, ".cache"))
            strv_addf(&nested, "node_modules/%s", name);
        buffer_addf(&text, "%s/", name);
    }
    snapshot_take(&snapshot, package, &nested, &ignored);
    for (size_t i = 0; i < snapshot.stamps.count; i++)
        buffer_addf(&text, "%s%c%s%c", snapshot.paths.list.items[i], '\0', snapshot.stamps.items[i], '\0');
    return hash_bytes(buffer_text(&text), text.length);
}

static bool has_lost_output(const struct originals *originals, const char *project, const char *package)
{
    for (const struct original *entry = originals->items; entry < originals->items + originals->count;
         entry++) {
        auto_free char *file =
            !entry->was.mode && S_ISREG(entry->is.mode) ? path_join(project, entry->path) : NULL;
        const char *inside = file ? path_below(file, package) : NULL;
        if (inside && !path_below(inside, "node_modules") && !path_exists(file))
            return true;
    }
    return false;
}

struct marker marker_read(const char *project, const char *package)
{
    auto_package_record struct package_record record = {0};
    read_record(&record, project, package);
    struct marker marker = {.note = json_incref(json_object_get(record.fields, "note"))};
    if (record.state == RECORD_UNPACKED)
        marker.state = str_equal(json_text(record.fields, "unpacked"), digest_files(package).hex)
                           ? MARKER_UNPACKED
                           : MARKER_EDITED;
    if (record.state != RECORD_BUILT)
        return marker;
    marker.state = MARKER_BUILT;
    if (!has_lost_output(&record.originals, project, package))
        marker.fingerprint = str_copy(json_text(record.fields, "fingerprint"));
    auto_strv struct strv areas = {0};
    json_to_strv(json_object_get(record.fields, "areas"), &areas);
    strv_foreach (area, &areas)
        if (path_stays_inside(area))
            strv_take(&marker.areas, path_join(project, area));
    return marker;
}

void marker_free(struct marker *marker)
{
    free(marker->fingerprint);
    json_decref(marker->note);
    strv_free(&marker->areas);
    *marker = (struct marker){0};
}

bool marker_set_unpacked(const char *project, const char *package, const json_t *note, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!marker_forget(project, package, err) || !metadata_find(&metadata, project, err))
        return false;
    auto_json json_t *fields = package_record_new(&metadata, package, note);
    auto_free char *file = metadata_entry(&metadata, METADATA_RECORDS, package);
    json_object_set_new(fields, "unpacked", json_string(digest_files(package).hex));
    return nofollow_make_parents(file, err) && package_record_write(&metadata, package, fields, NULL, err);
}

static bool remove_entries(const struct metadata *metadata, const char *name, struct error *err)
{
    auto_free char *record = str_format("%s/" METADATA_RECORDS "/%s", metadata->path, name);
    auto_free char *originals = str_format("%s/" METADATA_ORIGINALS "/%s", metadata->path, name);
    return nofollow_remove(originals, err) && nofollow_remove(record, err);
}

bool marker_forget(const char *project, const char *package, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err))
        return false;
    auto_package_record struct package_record record = {0};
    package_record_read(&record, &metadata, package);
    if (record.state == RECORD_UNREADABLE)
        return true;
    auto_free char *file = metadata_entry(&metadata, METADATA_RECORDS, package);
    return remove_entries(&metadata, path_name(file), err) && version1_remove_files(package, NULL, err);
}

bool marker_has_originals(const char *project, const char *package, const struct user_dirs *user_dirs)
{
    auto_package_record struct package_record record = {0};
    read_record(&record, project, package);
    for (size_t i = 0; i < record.originals.count; i++) {
        const struct original *entry = &record.originals.items[i];
        if (!originals_has_way_to(&record.originals, entry, project))
            return false;
        if (!entry->was.mode || S_ISDIR(entry->was.mode))
            continue;
        auto_free char *kept = originals_locate(&record.originals, entry, user_dirs);
        if (!kept)
            return false;
    }
    return true;
}

static bool list_in(const struct metadata *metadata, const char *directory, struct strv *names,
                    struct error *err)
{
    auto_free char *path = path_join(metadata->path, directory);
    return dir_list(AT_FDCWD, path, names, err) || err->code == ENOENT;
}

/* Reads the record of that name. Returns its package, which the caller frees; or NULL. */
static char *read_named(struct package_record *record, const struct metadata *metadata, const char *name)
{
    struct error cause;
    auto_free char *file = str_format("%s/" METADATA_RECORDS "/%s", metadata->path, name);
    auto_json json_t *fields = json_read(file, JSON_ALLOW_NUL, &cause);
    const char *location = json_text(fields, "package");
    if ((!fields && cause.code && !nofollow_missing(cause.code)) ||
        json_integer_value(json_object_get(fields, "version")) > METADATA_VERSION)
        record->state = RECORD_UNREADABLE;
    if (record->state || !location || !path_stays_inside(location))
        return NULL;
    char *package = path_join(metadata->project, location);
    auto_free char *expected = metadata_entry(metadata, METADATA_RECORDS, package);
    if (str_equal(file, expected))
        package_record_read(record, metadata, package);
    return package;
}

void marker_list_built(const char *project, struct strv *locations)
{
    auto_metadata struct metadata metadata = {0};
    auto_strv struct strv names = {0};
    struct error ignored; /* the packages then count as unknown */
    if (metadata_find(&metadata, project, &ignored))
        list_in(&metadata, METADATA_RECORDS, &names, &ignored);
    strv_foreach (name, &names) {
        auto_package_record struct package_record record = {0};
        auto_free char *package = read_named(&record, &metadata, name);
        if (record.state == RECORD_BUILT)
            strv_add(locations, metadata_relative(&metadata, package));
    }
}

bool marker_list_builds(const char *project, struct marker_builds *builds, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    auto_strv struct strv names = {0};
    if (!metadata_find(&metadata, project, err) || !list_in(&metadata, METADATA_ORIGINALS, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_package_record struct package_record record = {0};
        free(read_named(&record, &metadata, name));
        *MEM_APPEND(builds->items, builds->count) =
            (struct marker_build){record.originals, json_incref(json_object_get(record.fields, "note"))};
        record.originals = (struct originals){0};
    }
    return true;
}

void marker_builds_free(struct marker_builds *builds)
{
    for (size_t i = 0; i < builds->count; i++) {
        originals_free(&builds->items[i].originals);
        json_decref(builds->items[i].note);
    }
    free(builds->items);
    *builds = (struct marker_builds){0};
}

/* In a transaction, live or crashed, a record can look stale for a while. */
static bool lock_if_idle(const struct metadata *metadata, int *lock, bool *idle, struct error *err)
{
    auto_strv struct strv stages = {0};
    if ((*lock = metadata_open_lock(metadata, err)) < 0)
        return false;
    *idle = path_lock_try_all(*lock) && list_in(metadata, METADATA_STAGES, &stages, err) && !stages.count;
    return true;
}

static bool needs_work(const struct package_record *record, const struct metadata *metadata,
                       const char *package)
{
    return record->state == RECORD_NONE ||
           (record->state == RECORD_BUILT && package_record_is_outdated(record, metadata, package));
}

static bool refresh_records(const struct metadata *metadata, const struct user_dirs *user_dirs,
                            struct error *err)
{
    auto_strv struct strv names = {0};
    if (!list_in(metadata, METADATA_RECORDS, &names, err) ||
        !list_in(metadata, METADATA_ORIGINALS, &names, err))
        return false;
    strv_sort_unique(&names);
    auto_fd int lock = -1;
    bool idle = true;
    /* The lock is taken only when there is work, and the record that showed that is then read again. */
    for (size_t i = 0; idle && i < names.count;) {
        auto_package_record struct package_record record = {0};
        auto_free char *package = read_named(&record, metadata, names.items[i]);
        const bool due = needs_work(&record, metadata, package);
        if (due && lock < 0) {
            if (!lock_if_idle(metadata, &lock, &idle, err))
                return false;
            continue;
        }
        if (due && !(record.state == RECORD_NONE
                         ? remove_entries(metadata, names.items[i], err)
                         : package_record_update(&record, metadata, package, user_dirs, err)))
            return false;
        auto_free char *file =
            record.originals.count ? metadata_entry(metadata, METADATA_RECORDS, package) : NULL;
        if (file)
            originals_claim(&record.originals, file, user_dirs);
        i++;
    }
    return true;
}

bool marker_refresh(const char *project, const struct user_dirs *user_dirs, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err) ||
        (!refresh_records(&metadata, user_dirs, err) && err->code != EACCES && err->code != EPERM &&
         err->code != EROFS))
        return false;
    originals_sweep_cache(user_dirs);
    return true;
}
