#include "stage/rollback.h"

#include "base/path.h"
#include "base/str.h"
#include "stage/delta.h"
#include "stage/exchange.h"

/*
 * Failures that pass, or that the user can mend. Any other is due to the tree: past the limits, or
 * unreadable.
 */
static bool is_worth_retrying(int code)
{
    return code == ENOSPC || code == EDQUOT || code == EIO || code == EROFS || code == EMFILE ||
           code == ENFILE || code == ENOMEM || code == EINTR;
}

/*
 * The copy gets its name last, so that a later attempt does not take half a copy for a whole one. A script
 * chooses the tree, so a tree that can never be copied does not stop the rollback: as much of it is kept as
 * can be.
 */
static bool rescue_entry(const struct txn *txn, const char *from, const char *to, struct error *err)
{
    auto_free char *parent = path_parent(to), *temporary = path_join(parent, txn->temp_name);
    const struct copy_options options = {.purpose = COPY_FOR_WORK, .limits = &stage_limits};
    const bool copied = nofollow_make_parents(to, err) && nofollow_remove(temporary, err) &&
                        dir_copy_with(from, temporary, &options, err);
    if (!copied && is_worth_retrying(err->code)) {
        struct error ignored; /* the next attempt removes it too */
        nofollow_remove(temporary, &ignored);
        return false;
    }
    return nofollow_rename(temporary, to, FILE_REPLACE) || !is_worth_retrying(errno) ||
           error_errno(err, "write %s", to);
}

static bool rescue_files(const struct txn *txn, const struct area *area, const struct strv *paths,
                         const char *rescue, struct error *err)
{
    auto_free char *top = str_format("%s%s", rescue, area->path);
    strv_foreach (path, paths) {
        auto_free char *from = path_join(area->path, path), *to = path_join(top, path);
        struct stat status;
        if (!nofollow_stat_or_absent(from, &status, err) && is_worth_retrying(err->code))
            return false;
        if (status.st_mode && !path_exists(to) &&
            !(nofollow_make_parents(top, err) && rescue_entry(txn, from, to, err)))
            return false;
    }
    return true;
}

/* The jail makes the directories that lead to a granted path. */
static bool remove_made_parents(const char *path, const char *highest, struct error *err)
{
    if (str_equal(path, highest))
        return true;
    auto_free char *dir = path_parent(path);
    auto_fd int parent = nofollow_open_parent(dir);
    if ((parent < 0 || unlinkat(parent, path_name(dir), AT_REMOVEDIR) < 0) && !nofollow_missing(errno))
        return errno == ENOTEMPTY || errno == EEXIST || error_errno(err, "remove %s", dir);
    return remove_made_parents(dir, highest, err);
}

static bool restore(const struct txn *txn, const struct area *area, const char *rescue, struct error *err)
{
    auto_free char *old = txn_file(txn, area, "old"), *parent = path_parent(area->path);
    auto_free char *temp_name = path_join(parent, txn->temp_name);
    struct stat status;
    if (!area_exchange(txn, area, old, err) || !nofollow_stat_or_absent(old, &status, err))
        return false;
    /* With no backup, either the script never started or the original is back. */
    if (!status.st_mode && !area->absent)
        return true;

    auto_strv struct strv paths = {0};
    const struct delta_sides sides = {old, area->path, DELTA_RESTORE, &area->excluded, NULL};
    const struct replace_options replace = txn_replace_options(txn, area);
    if (!delta_find(&sides, area->path, &paths, err))
        return false;
    if (rescue && area->synced && !rescue_files(txn, area, &paths, rescue, err))
        return error_wrap(err, "keep a copy in %s", rescue);
    if (!delta_apply(old, area->path, &paths, &replace, err))
        return false;
    if (area->absent && !remove_made_parents(area->path, area->absent, err))
        return false;
    return !path_exists(temp_name) || nofollow_remove(temp_name, err);
}

bool rollback_transaction(const struct txn *txn, const char *rescue, struct error *err)
{
    /* An area that cannot be restored is no reason to leave the script's writes in the others. */
    bool restored = true;
    for (size_t i = txn->area_count; i--;) {
        const struct area *area = &txn->areas[i];
        struct error cause;
        if (area->method == AREA_IN_PLACE && !area_is_superseded(txn, area) &&
            !restore(txn, area, rescue, &cause)) {
            *err = cause;
            restored = error_wrap(err, "restore %s", area->path);
        }
    }
    return restored && txn_end(txn, err);
}
