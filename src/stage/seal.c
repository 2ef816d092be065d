/* stage_seal: finds what changed, and writes all that publishing will need before the commit. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"
#include "stage/delta.h"
#include "stage/merge.h"
#include "stage/undo.h"
#include "stage/validate_output.h"

#include <string.h>

/* Where only the broker writes, the log has all of the call's changes, and the others are not its business.
 */
static void keep_logged(const struct write_log *log, const struct area *area, struct strv *paths)
{
    auto_strv struct strv all = *paths;
    *paths = (struct strv){0};
    strv_foreach (path, &all) {
        auto_free char *real = path_join(area->path, path);
        if (write_log_has(log, real))
            strv_add(paths, path);
    }
}

static bool find_changes(const struct stage *stage, const struct write_log *log, const struct area *area,
                         const struct live_area *live, struct strv *paths, struct error *err)
{
    const struct delta_sides sides = {live->base, live->work, DELTA_SEAL, &area->excluded,
                                      &live->ctime_index};
    const char *shown = metadata_relative(&stage->metadata, area->path);
    if (!delta_find(&sides, shown, paths, err))
        return false;
    if (area->method == AREA_IN_PLACE && area->synced)
        keep_logged(log, area, paths);
    bool merged = false;
    if (area->method == AREA_BOUND && (paths->count || live->reverted.count) &&
        !merge_edits(&stage->txn, area, live, &merged, err))
        return false;
    if (merged)
        strv_free(paths);
    return !merged || delta_find(&sides, shown, paths, err);
}

static bool list_for_publication(const struct txn *txn, const struct area *area, const struct live_area *live,
                                 struct error *err)
{
    auto_strv struct strv paths = {0};
    auto_free char *list = txn_file(txn, area, "list");
    live_area_changes(live, &paths);
    return !paths.count || area->method != AREA_BOUND || delta_save(list, &paths, area->synced, err);
}

/*
 * Keeps what a build changed in packages, and what was there. A linked package is the user's own source, and
 * a tool's cache in node_modules is no package, so neither is ever taken back.
 */
static bool keep_originals(const struct validation *validation, const struct write_log *log,
                           const struct live_area *live, struct originals *originals, struct error *err)
{
    const struct txn *txn = &validation->stage->txn;
    const struct area *area = validation->area;
    const struct replace_options replace = {.temp_name = txn->temp_name, .link = true};
    for (size_t i = 0; i < live->changed.count; i++) {
        const char *path = live->changed.items[i], *hash = validation->hashes.items[i];
        auto_free char *real = path_join(area->path, path);
        const char *location = metadata_relative(txn->metadata, real);
        auto_free char *package = package_record_owner_of(location);
        if (area->synced || !(area->package || package))
            continue;
        auto_free char *before = path_join(live->base, path), *after = path_join(live->work, path);
        auto_free char *kept = originals_path(originals, location);
        if (!originals_add(originals, location, before, after, *hash ? hash : NULL, err))
            return false;
        struct original *entry = &originals->items[originals->count - 1];
        entry->certain = area->method == AREA_BOUND || (log->complete && write_log_has(log, real));
        if (entry->was.mode && !S_ISDIR(entry->was.mode) &&
            !delta_put(before, entry->was.mode, kept, &replace, err))
            return false;
    }
    return true;
}

/* What sealing gathers for the marked package's record. */
struct sealing {
    struct write_log log;
    struct originals originals;
    struct strv areas; /* that have originals, from the project's root */
};

static void sealing_free(struct sealing *sealing)
{
    write_log_free(&sealing->log);
    originals_free(&sealing->originals);
    strv_free(&sealing->areas);
}

static bool seal_area(struct validation *validation, struct live_area *live, struct sealing *sealing,
                      struct error *err)
{
    const struct area *area = validation->area;
    const struct txn *txn = &validation->stage->txn;
    const size_t kept = sealing->originals.count;
    auto_strv struct strv paths = {0};
    const bool sealed =
        find_changes(validation->stage, &sealing->log, area, live, &paths, err) &&
        validate_output(validation, live, &paths, err) &&
        (!txn->marked || keep_originals(validation, &sealing->log, live, &sealing->originals, err)) &&
        undo_finish(txn, area, live, err) && list_for_publication(txn, area, live, err);
    strv_free(&validation->hashes);
    if (sealing->originals.count > kept)
        strv_add(&sealing->areas, metadata_relative(txn->metadata, area->path));
    return sealed;
}

static bool prepare_marker(const struct stage *stage, struct sealing *sealing, const json_t *note,
                           struct error *err)
{
    const struct txn *txn = &stage->txn;
    auto_free char *package = stage_locate(stage, txn->marked, STAGE_AFTER);
    struct stat status;
    if (!nofollow_stat(package, &status) || !S_ISDIR(status.st_mode))
        return error_set(err, "the script removed its own package, %s",
                         metadata_relative(txn->metadata, txn->marked));

    auto_json json_t *record = package_record_new(txn->metadata, txn->marked, note);
    json_object_set_new(record, "fingerprint", json_from_bytes(stage->request->fingerprint));
    if (json_object_size(stage->overtaken))
        json_object_set(record, "overtaken", stage->overtaken);
    if (sealing->originals.count) {
        if (!originals_save(&sealing->originals, err))
            return false;
        json_object_update_new(record, json_pack("{ss sI so}", "original", "", "changes",
                                                 (json_int_t)sealing->originals.count, "areas",
                                                 json_from_strv(&sealing->areas)));
    }
    auto_free char *file = path_join(txn->dir, "record");
    return json_write(file, record, JSON_COMPACT, FILE_UNSYNCED, err);
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(json_text(*(json_t *const *)a, "path"), json_text(*(json_t *const *)b, "path"));
}

static json_t *sorted(const json_t *changes)
{
    const size_t count = json_array_size(changes);
    auto_free json_t **order = mem_alloc(count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        order[i] = json_array_get(changes, i);
    qsort(order, count, sizeof(json_t *), compare_changes);
    json_t *result = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(result, order[i]);
    return result;
}

json_t *stage_seal(struct stage *stage, const json_t *note, struct error *err)
{
    auto_json json_t *changes = json_array();
    if (!stage->open)
        return TAKE(changes);
    struct validation validation = {.stage = stage, .changes = changes};
    AUTO(sealing_free)
    struct sealing sealing = {
        .originals = {.dir = path_join(stage->txn.dir, "original"), .base = str_copy("")}};
    stage_read_log(stage, &sealing.log);
    for (size_t i = 0; i < stage->txn.area_count && !stage->deferred; i++) {
        validation.area = &stage->txn.areas[i];
        if (!seal_area(&validation, &stage->live_areas[i], &sealing, err))
            return NULL;
    }
    return !stage->txn.marked || prepare_marker(stage, &sealing, note, err) ? sorted(changes) : NULL;
}

bool stage_amend_note(struct stage *stage, json_t *note, struct error *err)
{
    if (!stage->open || !stage->txn.marked)
        return true;
    auto_free char *file = path_join(stage->txn.dir, "record");
    auto_json json_t *record = metadata_read(file, err);
    if (!record)
        return false;
    json_object_set(record, "note", note);
    return json_write(file, record, JSON_COMPACT, FILE_UNSYNCED, err);
}
