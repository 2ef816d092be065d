#include "stage/snapshot.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/nofollow.h"
#include "stage/delta.h"

/* NULL for what is absent, and for what no copy holds. */
static char *stamp_of(int dir, const char *name, struct stat *status)
{
    if (fstatat(dir, name, status, AT_SYMLINK_NOFOLLOW) < 0)
        return NULL;
    const mode_t mode = dir_copy_mode(status->st_mode);
    if (S_ISDIR(status->st_mode))
        return str_format("d%o", mode);
    if (S_ISREG(status->st_mode))
        return str_format("f%o %jd %jd.%ld", mode, (intmax_t)status->st_size,
                          (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    auto_free char *target = S_ISLNK(status->st_mode) ? nofollow_read_link(dir, name) : NULL;
    return target ? str_format("l%s", target) : NULL;
}

static bool add_entry(struct snapshot *snapshot, struct walk *walk, int parent, const char *name,
                      struct error *err)
{
    struct stat status;
    char *stamp =
        walk_is_excluded(walk->excluded, buffer_text(&walk->path)) ? NULL : stamp_of(parent, name, &status);
    if (!stamp)
        return true;
    strset_add(&snapshot->paths, buffer_text(&walk->path));
    strv_take(&snapshot->stamps, stamp);
    if (!S_ISDIR(status.st_mode))
        return true;
    auto_fd int dir = dir_open(parent, name);
    auto_strv struct strv names = {0};
    if (dir < 0 || !dir_list(dir, ".", &names, err))
        return nofollow_missing(errno) || walk_fail(walk, "read", err);
    strv_foreach (child, &names) {
        if (!walk_enter(walk, child, err) || !add_entry(snapshot, walk, dir, child, err))
            return false;
        walk_leave(walk);
    }
    return true;
}

bool snapshot_take(struct snapshot *snapshot, const char *root, const struct strv *excluded,
                   struct error *err)
{
    auto_walk struct walk walk = {.root = root, .excluded = excluded, .limits = &stage_rollback_limits};
    auto_fd int parent = nofollow_open_parent(root);
    if (parent < 0)
        return nofollow_missing(errno) || walk_fail(&walk, "read", err);
    return add_entry(snapshot, &walk, parent, path_name(root), err);
}

void snapshot_free(struct snapshot *snapshot)
{
    strset_free(&snapshot->paths);
    strv_free(&snapshot->stamps);
}

static const char *find_stamp(const struct snapshot *snapshot, const char *path)
{
    const size_t index = strset_find(&snapshot->paths, path);
    return index < snapshot->stamps.count ? snapshot->stamps.items[index] : NULL;
}

void snapshot_compare(const struct snapshot *before, const struct snapshot *after, struct strv *paths)
{
    strv_foreach (path, &before->paths.list)
        if (!str_equal(find_stamp(before, path), find_stamp(after, path)))
            strv_add(paths, path);
    strv_foreach (path, &after->paths.list)
        if (!find_stamp(before, path))
            strv_add(paths, path);
    strv_sort_unique(paths);
}

bool snapshot_matches(const struct snapshot *snapshot, const char *root, const char *path)
{
    struct stat status;
    auto_free char *entry = path_join(root, path);
    auto_fd int parent = nofollow_open_parent(entry);
    auto_free char *stamp = parent < 0 ? NULL : stamp_of(parent, path_name(entry), &status);
    return str_equal(stamp, find_stamp(snapshot, path));
}
