#include "stage/private_home.h"

#include "base/path.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/delta.h"

#include <stdio.h>

/*
 * Installers keep status files and indexes near the top of a cache, and write them again on every run. Such a
 * file is copied, so that the write does not fail.
 */
enum {
    COPIED_MOST_BYTES = 4096,
    COPIED_MOST_DEPTH = 2,
};

static bool mirror_entry(struct walk *walk, const char *mirror, struct error *err)
{
    const char *path = buffer_text(&walk->path);
    auto_free char *real = path_join(walk->root, path), *mirrored = path_join(mirror, path);
    struct stat status;
    if (walk_is_excluded(walk->excluded, path))
        return true;
    if (lstat(real, &status) < 0)
        return nofollow_missing(errno) || walk_fail(walk, "mirror", err);
    if (S_ISREG(status.st_mode) && access(real, R_OK) == 0 &&
        (!walk->depth || (walk->depth <= COPIED_MOST_DEPTH && status.st_size <= COPIED_MOST_BYTES)))
        return dir_copy_with(real, mirrored, &(struct copy_options){.purpose = COPY_FOR_WORK}, err);

    /* A directory that cannot be listed is linked whole, as a file is. */
    auto_strv struct strv names = {0};
    if (!S_ISDIR(status.st_mode) || !dir_list(AT_FDCWD, real, &names, err))
        return symlink(real, mirrored) == 0 || walk_fail(walk, "mirror", err);
    if (mkdir(mirrored, 0777) < 0 && errno != EEXIST)
        return walk_fail(walk, "mirror", err);
    strv_foreach (name, &names) {
        if (!walk_enter(walk, name, err) || !mirror_entry(walk, mirror, err))
            return false;
        walk_leave(walk);
    }
    return true;
}

bool private_home_add_writable(const struct area *area, const char *mirror, struct error *err)
{
    auto_walk struct walk walk = {.root = area->path, .excluded = &area->excluded, .limits = &stage_limits};
    return nofollow_make_parents(mirror, err) && mirror_entry(&walk, mirror, err);
}

bool private_home_add_readable(const char *real, const char *mirror, const struct strv *writable,
                               struct error *err)
{
    struct stat status;
    auto_strv struct strv names = {0};
    /* ELOOP: the mirror lies below a link, which shows the real path already. */
    if (walk_is_excluded(writable, mirror) || !path_exists(real) ||
        (!nofollow_stat(mirror, &status) && errno == ELOOP))
        return true;
    if (!nofollow_make_parents(mirror, err))
        return false;
    if (symlink(real, mirror) == 0)
        return true;
    if (errno != EEXIST || lstat(mirror, &status) < 0)
        return error_errno(err, "mirror %s", real);
    if (!S_ISDIR(status.st_mode) || !dir_list(AT_FDCWD, real, &names, err))
        return true; /* the script only sees less of the real home */
    strv_foreach (name, &names) {
        auto_free char *from = path_join(real, name), *to = path_join(mirror, name);
        if (!private_home_add_readable(from, to, writable, err))
            return false;
    }
    return true;
}

/* A whole new directory appears in one step, so no other program sees half of a download. */
static bool move_in(const char *from, const char *to, const char *temp_name, struct error *err)
{
    struct stat source, target;
    if (!nofollow_stat_or_absent(from, &source, err) || !nofollow_stat_or_absent(to, &target, err))
        return false;
    if (source.st_mode && !target.st_mode) {
        const struct replace_options replace = {.temp_name = temp_name, .link = true};
        return nofollow_rename(from, to, FILE_NO_REPLACE) || errno == EEXIST ||
               dir_copy_over(from, to, &replace, err);
    }
    if (!S_ISDIR(source.st_mode) || !S_ISDIR(target.st_mode))
        return true;
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, from, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(from, name), *place = path_join(to, name);
        if (!move_in(child, place, temp_name, err))
            return false;
    }
    return true;
}

bool private_home_publish(const struct txn *txn, const struct area *area, struct error *err)
{
    auto_free char *incoming = txn_file(txn, area, "new");
    const struct replace_options replace = txn_replace_options(txn, area);
    struct stat status;
    if (!nofollow_stat_or_absent(incoming, &status, err))
        return false;
    if (!status.st_mode)
        return true;
    return nofollow_make_parents(area->path, err) &&
           (area->file ? dir_copy_over(incoming, area->path, &replace, err)
                       : move_in(incoming, area->path, txn->temp_name, err));
}
