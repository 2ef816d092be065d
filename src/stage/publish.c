#include "stage/publish.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "stage/built/package_record.h"
#include "stage/built/version1.h"
#include "stage/delta.h"
#include "stage/exchange.h"
#include "stage/rescue.h"

/* Saves what has been written at the real path since the seal, and is about to be replaced or removed. */
static bool save_late_edits(const struct txn *txn, const struct area *area, const struct strv *paths,
                            struct error *err)
{
    auto_free char *tree = txn_file(txn, area, "new"), *list = txn_file(txn, area, "list");
    struct stat sealed, status;
    if (!nofollow_stat_or_absent(list, &sealed, err))
        return false;
    if (area_may_exchange(area)) {
        const struct rescue whole = {area->path, area->path, tree, sealed.st_mtim, false};
        return !str_equal(nofollow_identify(area->path).text, area->was.text) ||
               rescue_save(txn, &whole, err);
    }
    strv_foreach (path, paths) {
        auto_free char *real = path_join(area->path, path), *twin = path_join(tree, path);
        const bool stays = nofollow_stat(twin, &status) && S_ISDIR(status.st_mode) &&
                           nofollow_stat(real, &status) && S_ISDIR(status.st_mode);
        if (!stays && !rescue_save(txn, &(struct rescue){real, real, twin, sealed.st_mtim, false}, err))
            return false;
    }
    return true;
}

static bool publish_bound(const struct txn *txn, const struct area *area, enum publish_occasion occasion,
                          struct error *err)
{
    auto_free char *tree = txn_file(txn, area, "new"), *list = txn_file(txn, area, "list");
    auto_strv struct strv paths = {0};
    struct stat status;
    if (!delta_load(list, &paths, err))
        return false;
    if (!paths.count)
        return true;
    if ((area->synced || occasion == PUBLISH_AFTER_CRASH) && !save_late_edits(txn, area, &paths, err))
        return false;
    if (!area_exchange(txn, area, tree, err) || !nofollow_stat_or_absent(tree, &status, err))
        return false;
    const struct replace_options replace = txn_replace_options(txn, area);
    return !status.st_mode || delta_apply(tree, area->path, &paths, &replace, err);
}

static bool publish_marker(const struct txn *txn, const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *file = path_join(txn->dir, "record"), *original = path_join(txn->dir, "original");
    auto_free char *kept = metadata_entry(txn->metadata, METADATA_ORIGINALS, txn->marked);
    auto_json json_t *record = metadata_read(file, err);
    /* A power cut may have left half of the record. The package is then built again. */
    if (!record)
        return err->code == 0 || err->code == ENOENT;
    if (!package_record_void_overtaken(txn->metadata, record, err))
        return false;
    if (!json_text(record, "original")) {
        if (!nofollow_remove(kept, err))
            return false;
    } else if (path_exists(original)) {
        if (!nofollow_remove(kept, err) || !nofollow_make_parents(kept, err))
            return false;
        if (!nofollow_rename(original, kept, FILE_REPLACE))
            return error_errno(err, "keep the original of %s", txn->marked);
    }
    auto_originals struct originals originals = {0};
    /* So may it have of the list. */
    if (!package_record_load_originals(&originals, txn->metadata, txn->marked, record, err))
        return err->code == 0 || err->code == ENOENT;
    if (!package_record_write(txn->metadata, txn->marked, record, &originals, err))
        return false;
    auto_free char *written = metadata_entry(txn->metadata, METADATA_RECORDS, txn->marked);
    if (!version1_is_record(record))
        originals_move_out(&originals, written, user_dirs);
    return true;
}

static bool publish_area(const struct txn *txn, const struct area *area, enum publish_occasion occasion,
                         struct error *err)
{
    if (area->method == AREA_MIRRORED)
        return version1_publish_mirror(txn, area, err);
    const bool is_dependency = area->package && !(txn->marked && path_below(txn->marked, area->path));
    return (area->method != AREA_BOUND || publish_bound(txn, area, occasion, err)) &&
           (!is_dependency || package_record_follow(txn->metadata, area->path, &area->was, err));
}

bool publish_transaction(const struct txn *txn, const struct user_dirs *user_dirs,
                         enum publish_occasion occasion, struct error *err)
{
    bool mark = txn->marked != NULL;
    for (size_t i = 0; i < txn->area_count; i++) {
        const struct area *area = &txn->areas[i];
        if (area_is_superseded(txn, area))
            mark = mark && !path_below(txn->marked, area->path);
        else if (!publish_area(txn, area, occasion, err))
            return error_wrap(err, "publish %s", area->path);
    }
    return (!mark || publish_marker(txn, user_dirs, err)) && txn_end(txn, err);
}
