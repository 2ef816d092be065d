/* stage_seal: finds what changed, and writes all that publishing will need before the commit. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"
#include "stage/delta.h"
#include "stage/validate_output.h"

#include <string.h>

static bool prepare_publication(const struct txn *txn, const struct area *area, const struct live_area *live,
                                struct error *err)
{
    auto_strv struct strv paths = {0};
    live_area_changes(live, &paths);
    if (!paths.count)
        return true;
    if (area->method == AREA_HOME) {
        auto_free char *incoming = txn_file(txn, area, "new");
        const struct replace_options replace = txn_replace_options(txn, area);
        return delta_apply(live->work, incoming, &paths, &replace, err);
    }
    auto_free char *list = txn_file(txn, area, "list");
    return area->method != AREA_BOUND || delta_save(list, &paths, area->synced, err);
}

static bool seal_area(struct validation *validation, struct live_area *live, struct error *err)
{
    const struct area *area = validation->area;
    const enum delta_purpose purpose = area->method == AREA_HOME ? DELTA_HOME : DELTA_SEAL;
    const struct delta_sides sides = {live->base, live->work, purpose, &area->excluded, &live->ctime_index};
    auto_strv struct strv paths = {0};
    validation->base = live->base;
    validation->work = live->work;
    return delta_find(&sides, metadata_relative(&validation->stage->metadata, area->path), &paths, err) &&
           validate_output(validation, &paths, &live->changed, err) &&
           prepare_publication(&validation->stage->txn, area, live, err);
}

/* Only what the build changed is kept: the list of paths, and what was at them. */
static bool keep_original(const struct txn *txn, const struct live_area *live, struct error *err)
{
    auto_free char *list = path_join(txn->dir, "original/list"), *tree = path_join(txn->dir, "original/tree");
    const struct replace_options replace = {.temp_name = txn->temp_name, .link = true};
    return nofollow_make_parents(list, err) && delta_apply(live->base, tree, &live->changed, &replace, err) &&
           delta_save(list, &live->changed, false, err);
}

static bool prepare_marker(const struct stage *stage, const json_t *note, struct error *err)
{
    const struct txn *txn = &stage->txn;
    const struct area *area = areas_find(txn, txn->marked);
    const struct live_area *live = &stage->live_areas[area - txn->areas];
    auto_free char *package = path_join(live->work, path_below(txn->marked, area->path));
    struct stat status;
    if (!nofollow_stat(package, &status) || !S_ISDIR(status.st_mode))
        return error_set(err, "the script removed its own package, %s",
                         metadata_relative(txn->metadata, txn->marked));

    auto_json json_t *record =
        metadata_new_record(txn->metadata, txn->marked, stage->request->fingerprint, note);
    /* A linked package is the user's own source, so its build is never undone. */
    if (live->changed.count && !area->synced) {
        if (!keep_original(txn, live, err))
            return false;
        json_object_set_new(record, "original", json_string(metadata_relative(txn->metadata, area->path)));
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
    for (size_t i = 0; i < stage->txn.area_count && !stage->deferred; i++) {
        validation.area = &stage->txn.areas[i];
        if (!seal_area(&validation, &stage->live_areas[i], err))
            return NULL;
    }
    return !stage->txn.marked || prepare_marker(stage, note, err) ? sorted(changes) : NULL;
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
