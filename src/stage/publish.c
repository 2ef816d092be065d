#include "stage/publish.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "stage/delta.h"
#include "stage/private_home.h"

#include <stdio.h>

static bool has_identity(const char *path, const struct nofollow_identity *identity)
{
    return str_equal(nofollow_identify(path).text, identity->text);
}

/* Whether the package manager has removed or replaced the package since. It is then none of our business. */
static bool is_superseded(const struct txn *txn, const struct area *area)
{
    if (!area->package)
        return false;
    const struct nofollow_identity now = nofollow_identify(area->path);
    if (!now.text[0])
        return nofollow_missing(errno);
    return !txn->relocated && !str_equal(now.text, area->was.text) && !str_equal(now.text, area->copy.text);
}

/*
 * Puts one of the area's trees in its place in one step, if it can; else the tree is there afterwards, to be
 * carried over by entries. An exchange looks the same from both sides, so meanwhile the tree has another
 * name, which tells a recovery to go by where the original directory is.
 */
static bool exchange(const struct txn *txn, const struct area *area, const char *tree, struct error *err)
{
    auto_free char *moving = txn_file(txn, area, "moving");
    const bool forward = area->method == AREA_BOUND;
    if (!area_may_exchange(area))
        return true;
    const bool resumed = path_exists(moving);
    if (!resumed && !has_identity(forward ? area->path : tree, &area->was))
        return true;
    if (!resumed && !nofollow_rename(tree, moving, FILE_REPLACE))
        return error_errno(err, "rename %s", tree);
    if (!has_identity(forward ? area->path : moving, &area->was))
        return true;
    /* A directory that a script has left read-only could not move. */
    if (!forward && access(area->path, W_OK) < 0)
        chmod(area->path, S_IRWXU);
    if (nofollow_rename(moving, area->path, FILE_EXCHANGE))
        return true;
    return nofollow_rename(moving, tree, FILE_REPLACE) || error_errno(err, "rename %s", moving);
}

static bool publish_bound(const struct txn *txn, const struct area *area, struct error *err)
{
    auto_free char *tree = txn_file(txn, area, "new"), *list = txn_file(txn, area, "list");
    auto_strv struct strv paths = {0};
    struct stat status;
    if (!delta_load(list, &paths, err))
        return false;
    if (!paths.count)
        return true;
    if (!exchange(txn, area, tree, err) || !nofollow_stat_or_absent(tree, &status, err))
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
        if (is_superseded(txn, area))
            mark = mark && !path_below(txn->marked, area->path);
        else if ((area->method == AREA_BOUND && !publish_bound(txn, area, err)) ||
                 (area->method == AREA_HOME && !private_home_publish(txn, area, err)))
            return error_wrap(err, "publish %s", area->path);
    }
    return (!mark || publish_marker(txn, err)) && txn_end(txn, err);
}

/* It does what it can: a tree past the limits is a script's, and must not stand in the way of the rollback.
 */
static void rescue_files(const struct area *area, const struct strv *paths, const char *rescue)
{
    struct error ignored;
    strv_foreach (path, paths) {
        auto_free char *from = path_join(area->path, path), *to = str_format("%s%s", rescue, from);
        struct stat status;
        if (nofollow_stat(from, &status) && nofollow_make_parents(to, &ignored))
            dir_copy_with(from, to, &(struct copy_options){.purpose = COPY_FOR_WORK}, &ignored);
    }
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
    if (!exchange(txn, area, old, err) || !nofollow_stat_or_absent(old, &status, err))
        return false;
    /* With no backup, either the script never started or the original is back. */
    if (!status.st_mode && !area->absent)
        return true;

    auto_strv struct strv paths = {0};
    const struct delta_sides sides = {old, area->path, DELTA_RESTORE, &area->excluded, NULL};
    const struct replace_options replace = txn_replace_options(txn, area);
    if (!delta_find(&sides, area->path, &paths, err))
        return false;
    if (rescue && area->synced)
        rescue_files(area, &paths, rescue);
    if (!delta_apply(old, area->path, &paths, &replace, err))
        return false;
    if (area->absent && !remove_made_parents(area->path, area->absent, err))
        return false;
    return !path_exists(temp_name) || nofollow_remove(temp_name, err);
}

bool rollback_transaction(const struct txn *txn, const char *rescue, struct error *err)
{
    /* An area that cannot be restored is no reason to leave the others as the script did. */
    bool restored = true;
    for (size_t i = txn->area_count; i--;) {
        const struct area *area = &txn->areas[i];
        struct error cause;
        if (area->method == AREA_IN_PLACE && !is_superseded(txn, area) &&
            !restore(txn, area, rescue, &cause)) {
            *err = cause;
            restored = error_wrap(err, "restore %s", area->path);
        }
    }
    return restored && txn_end(txn, err);
}
