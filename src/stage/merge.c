#include "stage/merge.h"

#include "base/path.h"
#include "base/str.h"
#include "stage/delta.h"
#include "stage/rescue.h"

/* A directory that the user has removed stays if the script has put something in it. */
static bool carry(const struct txn *txn, const char *from, mode_t mode, const char *to, struct error *err)
{
    struct stat there;
    if (!nofollow_stat_or_absent(to, &there, err))
        return false;
    if (S_ISDIR(there.st_mode) && !S_ISDIR(mode)) {
        auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(to);
        if (!file_unlink(parent.fd, path_name(to), AT_REMOVEDIR))
            return (!mode && !rescue_is_worth_retrying(errno)) || error_errno(err, "replace %s", to);
    }
    const struct replace_options replace = {.temp_name = txn->temp_name};
    return delta_put(from, mode, to, &replace, err) && delta_put_mode(mode, to, err);
}

static bool merge_entry(const struct txn *txn, const struct area *area, const struct live_area *live,
                        const char *path, struct error *err)
{
    auto_free char *real = path_join(area->path, path), *work = path_join(live->work, path);
    auto_free char *base = path_join(live->base, path);
    struct stat status;
    if (!nofollow_stat_or_absent(real, &status, err))
        return false;
    struct error blocked = {0}; /* the script has put something in the way, or the user has gone on editing */
    if (snapshot_matches(&live->start, live->work, path) &&
        carry(txn, real, status.st_mode, work, &blocked) &&
        (str_equal(base, real) || carry(txn, real, status.st_mode, base, &blocked)))
        return true;
    if (rescue_is_worth_retrying(blocked.code)) {
        *err = blocked;
        return false;
    }
    return S_ISDIR(status.st_mode) ||
           rescue_save(txn, &(struct rescue){.from = real, .real = real, .twin = work}, err);
}

bool merge_edits(const struct txn *txn, const struct area *area, const struct live_area *live, bool *merged,
                 struct error *err)
{
    auto_snapshot struct snapshot now = {0};
    auto_strv struct strv paths = {0};
    if (!snapshot_take(&now, area->path, &area->excluded, err))
        return false;
    snapshot_compare(&live->start, &now, &paths);
    *merged = paths.count > 0;
    /* Removals come first, from the inside out. */
    for (size_t i = paths.count; i--;)
        if (!strset_has(&now.paths, paths.items[i]) && !merge_entry(txn, area, live, paths.items[i], err))
            return false;
    strv_foreach (path, &paths)
        if (strset_has(&now.paths, path) && !merge_entry(txn, area, live, path, err))
            return false;
    return true;
}
