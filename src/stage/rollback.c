#include "stage/rollback.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "stage/delta.h"
#include "stage/exchange.h"
#include "stage/rescue.h"
#include "stage/snapshot.h"
#include "stage/write_log.h"

struct rollback {
    const struct txn *txn;
    enum rollback_occasion occasion;
    bool whole; /* nothing there is the user's work */
    struct write_log log;
    const struct area *area;
    const char *old; /* the area's backup */
};

static bool remove_empty(const char *dir, const char *highest, struct error *err)
{
    auto_fd int parent = nofollow_open_parent(dir);
    if ((parent < 0 || !file_unlink(parent, path_name(dir), AT_REMOVEDIR)) && !nofollow_missing(errno))
        return errno == ENOTEMPTY || errno == EEXIST || error_errno(err, "remove %s", dir);
    auto_free char *above = path_parent(dir);
    return str_equal(dir, highest) || remove_empty(above, highest, err);
}

/*
 * For an entry that was not there before: returns whether the call made all of it. If not, adds the parts
 * that it did make. What lies too deep or cannot be listed counts as the call's.
 */
static bool is_all_own(const struct rollback *rollback, const char *path, size_t depth, struct strv *parts)
{
    auto_free char *real = path_join(rollback->area->path, path);
    auto_strv struct strv names = {0}, own = {0};
    struct stat status;
    struct error unlisted;
    if (write_log_has_tree(&rollback->log, real) || depth > stage_limits.depth ||
        !nofollow_stat(real, &status))
        return true;
    if (S_ISDIR(status.st_mode))
        dir_list(AT_FDCWD, real, &names, &unlisted);
    strv_foreach (name, &names) {
        auto_free char *child = *path ? path_join(path, name) : str_copy(name);
        if (is_all_own(rollback, child, depth + 1, parts))
            strv_add(&own, child);
    }
    if (own.count == names.count && write_log_has(&rollback->log, real))
        return true;
    strv_add_all(parts, &own);
    return false;
}

static bool save(const struct rollback *rollback, const char *path, struct error *err)
{
    auto_free char *real = path_join(rollback->area->path, path), *twin = path_join(rollback->old, path);
    return rescue_save(rollback->txn,
                       &(struct rescue){.from = real, .real = real, .twin = twin, .lenient = true}, err);
}

/* What the call added to a cache is nobody's work. */
static bool remove_added(const struct rollback *rollback, const struct strv *added, struct error *err)
{
    const bool worth_saving = !rollback->area->cache || !rollback->log.complete;
    strv_foreach (path, added)
        if (worth_saving && !save(rollback, path, err) &&
            !(rollback->occasion == ROLLBACK_AT_ONCE && (err->code == ENOSPC || err->code == EDQUOT)))
            return false;
    const struct replace_options replace = txn_replace_options(rollback->txn, rollback->area);
    return delta_apply(rollback->old, rollback->area->path, added, &replace, err);
}

/* Of the paths that differ, takes back those that the call wrote. What it added goes first, which makes room.
 */
static bool restore_own(const struct rollback *rollback, const struct strv *paths, struct error *err)
{
    const struct area *area = rollback->area;
    auto_strv struct strv added = {0}, changed = {0}, replaced = {0};
    strv_foreach (path, paths) {
        auto_free char *real = path_join(area->path, path), *backup = path_join(rollback->old, path);
        struct stat was, is = {0};
        if (!nofollow_stat_or_absent(backup, &was, err))
            return false;
        if (!was.st_mode && is_all_own(rollback, path, 0, &added))
            strv_add(&added, path);
        if (!was.st_mode || !write_log_has(&rollback->log, real))
            continue;
        strv_add(&changed, path);
        if (nofollow_stat(real, &is) && !(S_ISDIR(was.st_mode) && S_ISDIR(is.st_mode)))
            strv_add(&replaced, path);
    }
    if (!remove_added(rollback, &added, err))
        return false;
    strv_foreach (path, &replaced)
        if (!save(rollback, path, err))
            return false;
    const struct replace_options replace = txn_replace_options(rollback->txn, area);
    return delta_apply(rollback->old, area->path, &changed, &replace, err);
}

/* In a package, a script can hide a write from the log, so nothing stays. A tree past the limits is the
 * script's. */
static bool save_foreign(const struct rollback *rollback, struct error *err)
{
    const struct area *area = rollback->area;
    auto_snapshot struct snapshot before = {0}, now = {0};
    auto_strv struct strv paths = {0};
    struct error partial;
    if (!path_exists(rollback->old) && !area->absent)
        return true;
    snapshot_take(&before, rollback->old, &area->excluded, &partial);
    snapshot_take(&now, area->path, &area->excluded, &partial);
    snapshot_compare(&before, &now, &paths);
    strv_foreach (path, &paths) {
        auto_free char *real = path_join(area->path, path);
        struct stat status;
        if ((!rollback->log.complete || !write_log_has(&rollback->log, real)) &&
            nofollow_stat(real, &status) && !S_ISDIR(status.st_mode) && !save(rollback, path, err))
            return false;
    }
    return true;
}

static bool restore(struct rollback *rollback, const struct area *area, struct error *err)
{
    const struct txn *txn = rollback->txn;
    auto_free char *old = txn_file(txn, area, "old"), *parent = path_parent(area->path);
    auto_free char *temp_name = path_join(parent, txn->temp_name);
    rollback->area = area;
    rollback->old = old;
    struct stat status;
    if ((!area->synced && !rollback->whole && !save_foreign(rollback, err)) ||
        !area_exchange(txn, area, old, err) || !nofollow_stat_or_absent(old, &status, err))
        return false;
    /* With no backup, either the script never started or the original is back. */
    if (!status.st_mode && !area->absent)
        return true;

    auto_strv struct strv paths = {0};
    const struct delta_sides sides = {old, area->path, DELTA_RESTORE, &area->excluded, NULL};
    const struct replace_options replace = txn_replace_options(txn, area);
    if (!delta_find(&sides, area->path, &paths, err) ||
        !(area->synced && !rollback->whole ? restore_own(rollback, &paths, err)
                                           : delta_apply(old, area->path, &paths, &replace, err)))
        return false;
    if (area->absent && !remove_empty(area->path, area->absent, err))
        return false;
    return !path_exists(temp_name) || nofollow_remove(temp_name, err);
}

bool rollback_area_whole(const struct txn *txn, const struct area *area, struct error *err)
{
    return restore(&(struct rollback){.txn = txn, .whole = true}, area, err);
}

bool rollback_transaction(const struct txn *txn, enum rollback_occasion occasion, struct error *err)
{
    struct rollback rollback = {.txn = txn, .occasion = occasion};
    write_log_read(&rollback.log, txn_log_dir(txn), txn->metadata->project);
    /* The copies that will not be published go first, which makes room. */
    for (const struct area *area = txn->areas; area < txn->areas + txn->area_count; area++) {
        auto_free char *copy = area->method == AREA_BOUND ? txn_file(txn, area, "new") : NULL;
        struct error later; /* txn_end tries again */
        if (copy)
            nofollow_remove(copy, &later);
    }
    /* An area that cannot be restored is no reason to leave the script's writes in the others. */
    bool restored = true;
    for (size_t i = txn->area_count; i--;) {
        const struct area *area = &txn->areas[i];
        struct error cause;
        /* Once node_modules has been deleted, what is there now is the manager's. */
        if (area->method == AREA_IN_PLACE && (area->synced || path_exists(txn->dir)) &&
            !area_is_superseded(txn, area) && !restore(&rollback, area, &cause)) {
            *err = cause;
            restored = error_wrap(err, "restore %s", area->path);
        }
    }
    write_log_free(&rollback.log);
    return restored && txn_end(txn, err);
}
