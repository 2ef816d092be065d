#include "stage/mirror.h"

#include "base/path.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <stdio.h>

/*
 * Installers keep stamps and indexes near the top of a cache, and write them again on every run. Such a file
 * is copied, so that the write does not fail.
 */
enum {
    STAMP_MOST_BYTES = 4096,
    STAMP_MOST_DEPTH = 2,
};

static bool mirror_entry(struct walk *walk, const char *mirror, struct error *err)
{
    const char *path = buffer_text(&walk->path);
    auto_free char *real = path_join(walk->root, path), *seen = path_join(mirror, path);
    struct stat status;
    if (walk_in_hole(walk->holes, path))
        return true;
    if (lstat(real, &status) < 0)
        return nofollow_missing(errno) || walk_fail(walk, "mirror", err);
    if (S_ISREG(status.st_mode) && access(real, R_OK) == 0 &&
        (!walk->depth || (walk->depth <= STAMP_MOST_DEPTH && status.st_size <= STAMP_MOST_BYTES)))
        return replica_make(real, seen, &(struct replica){.use = REPLICA_WORK}, err);

    auto_strv struct strv names = {0};
    if (!S_ISDIR(status.st_mode) || !dir_list(AT_FDCWD, real, &names, err))
        return symlink(real, seen) == 0 || walk_fail(walk, "mirror", err);
    if (mkdir(seen, 0777) < 0 && errno != EEXIST)
        return walk_fail(walk, "mirror", err);
    strv_foreach (name, &names) {
        if (!walk_enter(walk, name, err) || !mirror_entry(walk, mirror, err))
            return false;
        walk_leave(walk);
    }
    return true;
}

bool mirror_make(const struct area *area, const char *mirror, struct error *err)
{
    auto_walk struct walk walk = {.root = area->path, .holes = &area->holes};
    return nofollow_make_parents(mirror, err) && mirror_entry(&walk, mirror, err);
}

bool mirror_show(const char *real, const char *mirror, const struct strv *writable, struct error *err)
{
    struct stat status;
    auto_strv struct strv names = {0};
    /* ELOOP: it lies below a link that shows it already. */
    if (walk_in_hole(writable, mirror) || !path_exists(real) ||
        (!nofollow_stat(mirror, &status) && errno == ELOOP))
        return true;
    if (!nofollow_make_parents(mirror, err))
        return false;
    if (symlink(real, mirror) == 0)
        return true;
    if (errno != EEXIST || lstat(mirror, &status) < 0)
        return error_errno(err, "mirror %s", real);
    if (!S_ISDIR(status.st_mode) || !dir_list(AT_FDCWD, real, &names, err))
        return true;
    strv_foreach (name, &names) {
        auto_free char *from = path_join(real, name), *to = path_join(mirror, name);
        if (!mirror_show(from, to, writable, err))
            return false;
    }
    return true;
}

/* A whole new directory appears in one step, so no other program sees half of a download. */
static bool move_in(const char *from, const char *to, const char *spare, struct error *err)
{
    struct stat source, target;
    if (!nofollow_look(from, &source, err) || !nofollow_look(to, &target, err))
        return false;
    if (source.st_mode && !target.st_mode) {
        const struct replica_put put = {.spare = spare, .link = true};
        return nofollow_rename(from, to, FILE_NO_REPLACE) || errno == EEXIST ||
               replica_put(from, to, &put, err);
    }
    if (!S_ISDIR(source.st_mode) || !S_ISDIR(target.st_mode))
        return true;
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, from, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(from, name), *place = path_join(to, name);
        if (!move_in(child, place, spare, err))
            return false;
    }
    return true;
}

bool mirror_publish(const struct txn *txn, const struct area *area, struct error *err)
{
    auto_free char *incoming = txn_file(txn, area, "new");
    const struct replica_put put = txn_put(txn, area);
    struct stat status;
    if (!nofollow_look(incoming, &status, err))
        return false;
    if (!status.st_mode)
        return true;
    return nofollow_make_parents(area->path, err) &&
           (area->file ? replica_put(incoming, area->path, &put, err)
                       : move_in(incoming, area->path, txn->spare, err));
}
