#include "stage/publish.h"

#include "base/path.h"
#include "os/disk_path.h"
#include "stage/delta.h"
#include "stage/exchange.h"
#include "stage/private_home.h"

static bool publish_bound(const struct txn *txn, const struct area *area, struct error *err)
{
    auto_free char *tree = txn_file(txn, area, "new"), *list = txn_file(txn, area, "list");
    auto_strv struct strv paths = {0};
    struct stat status;
    if (!delta_load(list, &paths, err))
        return false;
    if (!paths.count)
        return true;
    if (!area_exchange(txn, area, tree, err) || !nofollow_stat_or_absent(tree, &status, err))
        return false;
    const struct replace_options replace = txn_replace_options(txn, area);
    return !status.st_mode || delta_apply(tree, area->path, &paths, &replace, err);
}

static bool publish_marker(const struct txn *txn, struct error *err)
{
    auto_free char *file = path_join(txn->dir, "record"), *original = path_join(txn->dir, "original");
    auto_free char *kept = metadata_entry(txn->metadata, METADATA_ORIGINALS, txn->marked);
    auto_json json_t *record = metadata_read(file, err);
    /* A power cut may have left half of the record. The package is then built again. */
    if (!record)
        return err->code == 0 || err->code == ENOENT;
    if (!json_text(record, "original")) {
        if (!nofollow_remove(kept, err))
            return false;
    } else if (path_exists(original)) {
        if (!nofollow_remove(kept, err) || !nofollow_make_parents(kept, err))
            return false;
        if (!nofollow_rename(original, kept, FILE_REPLACE))
            return error_errno(err, "keep the original of %s", txn->marked);
    }
    return metadata_put_record(txn->metadata, txn->marked, record, err);
}

bool publish_transaction(const struct txn *txn, struct error *err)
{
    bool mark = txn->marked != NULL;
    for (size_t i = 0; i < txn->area_count; i++) {
        const struct area *area = &txn->areas[i];
        if (area_is_superseded(txn, area))
            mark = mark && !path_below(txn->marked, area->path);
        else if ((area->method == AREA_BOUND && !publish_bound(txn, area, err)) ||
                 (area->method == AREA_HOME && !private_home_publish(txn, area, err)))
            return error_wrap(err, "publish %s", area->path);
    }
    return (!mark || publish_marker(txn, err)) && txn_end(txn, err);
}
