#include "stage/delta.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/nofollow.h"
#include "stage/stage.h"

#include <string.h>

const struct walk_limits stage_limits = {STAGE_MOST_ENTRIES, STAGE_MOST_DEPTH, STAGE_MOST_PATH, "stage"};
const struct walk_limits stage_rollback_limits = {STAGE_MOST_ENTRIES, STAGE_MOST_DEPTH, STAGE_MOST_PATH,
                                                  NULL};

struct search {
    const struct delta_sides *sides;
    struct walk walk;
    struct strv *paths;
};

/* An entry of one tree. `status.st_mode` is 0 if the entry is absent, which it always is when `dir` is -1. */
struct side {
    int dir;
    const char *name;
    struct stat status;
};

static bool stat_side(struct side *side)
{
    if (side->dir >= 0 && fstatat(side->dir, side->name, &side->status, AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    side->status = (struct stat){0};
    return side->dir < 0 || errno == ENOENT;
}

/* A file that cannot be read counts as different: the seal then fails on it, and a rollback replaces it. */
static bool same_bytes(const struct side *base, const struct side *work)
{
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    auto_fd int a = openat(base->dir, base->name, flags);
    auto_fd int b = openat(work->dir, work->name, flags);
    char left[32768], right[sizeof left];
    for (;;) {
        const ssize_t got = read(a, left, sizeof left);
        if (got <= 0)
            return got == 0;
        if (read(b, right, (size_t)got) != got || memcmp(left, right, (size_t)got) != 0)
            return false;
    }
}

static bool same_file(const struct search *search, const struct side *base, const struct side *work)
{
    const struct stat *was = &base->status, *is = &work->status;
    if (file_same_identity(was, is))
        return true;
    if (was->st_size != is->st_size || dir_copy_mode(was->st_mode) != dir_copy_mode(is->st_mode) ||
        (is->st_mode & ~was->st_mode & (S_ISUID | S_ISGID)))
        return false;
    if (search->sides->purpose == DELTA_RESTORE &&
        (was->st_nlink > 1 || memcmp(&was->st_mtim, &is->st_mtim, sizeof is->st_mtim) != 0))
        return false;
    return same_bytes(base, work);
}

static bool links_to(const struct side *link, const char *target)
{
    auto_free char *found = nofollow_read_link(link->dir, link->name);
    return found && str_equal(found, target);
}

static bool is_special(mode_t mode)
{
    return mode && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
}

static bool same_entry(const struct search *search, const struct side *base, const struct side *work)
{
    const mode_t was = base->status.st_mode, is = work->status.st_mode;
    /* No copy holds a socket or a pipe, so such an entry of the base is ignored. */
    if (is_special(was) && (!is || is == was))
        return true;
    if ((was & S_IFMT) != (is & S_IFMT))
        return false;
    if (S_ISDIR(is))
        return dir_copy_mode(was) == dir_copy_mode(is);
    if (S_ISLNK(is)) {
        auto_free char *target = nofollow_read_link(base->dir, base->name);
        return links_to(work, target);
    }
    return !is || (S_ISREG(is) && same_file(search, base, work));
}

/* Whether the entry in the work tree alone shows that nothing differs at or below it. */
static bool is_untouched(const struct search *search, const struct side *work)
{
    const struct ctime_index *index = search->sides->ctime_index;
    return S_ISREG(work->status.st_mode) && index &&
           ctime_index_is_unchanged(index, buffer_text(&search->walk.path), &work->status);
}

static bool compare(struct search *search, struct side *base, struct side *work, struct error *err);

static bool list_side(const struct side *side, int *fd, struct strv *names, struct error *err)
{
    return !S_ISDIR(side->status.st_mode) ||
           ((*fd = dir_open(side->dir, side->name)) >= 0 && dir_list(*fd, ".", names, err));
}

static bool compare_children(struct search *search, const struct side *base, const struct side *work,
                             struct error *err)
{
    auto_fd int base_dir = -1, work_dir = -1;
    auto_strv struct strv names = {0};
    if (!list_side(base, &base_dir, &names, err) || !list_side(work, &work_dir, &names, err))
        return walk_fail(&search->walk, "read", err);
    strv_foreach (name, &names) {
        struct side was = {.dir = base_dir, .name = name}, is = {.dir = work_dir, .name = name};
        if (!walk_enter(&search->walk, name, err))
            return false;
        if (!walk_is_excluded(search->walk.excluded, search->walk.path.data) &&
            !compare(search, &was, &is, err))
            return false;
        walk_leave(&search->walk);
    }
    return true;
}

/* A script's locks are neither published nor left behind. The user's own are on what nothing has touched. */
static void unlock_if_touched(const struct search *search, const struct side *base, const struct side *work)
{
    const struct ctime_index *index = search->sides->ctime_index;
    const mode_t was = base->status.st_mode;
    if (work->status.st_mode && (!was || (index && !file_time_is_before(work->status.st_ctim, index->taken))))
        file_unlock(work->dir, work->name, S_ISDIR(was) ? FILE_INNER_LOCKS : FILE_ALL_LOCKS);
}

static bool compare(struct search *search, struct side *base, struct side *work, struct error *err)
{
    const bool restoring = search->sides->purpose == DELTA_RESTORE;
    if (!stat_side(work) && !(file_unlock(work->dir, work->name, FILE_ALL_LOCKS) && stat_side(work)))
        return walk_fail(&search->walk, "read", err);
    if (is_untouched(search, work))
        return true;
    if (!stat_side(base))
        return walk_fail(&search->walk, "read", err);
    unlock_if_touched(search, base, work);

    const mode_t was = base->status.st_mode, is = work->status.st_mode;
    const bool unreadable = restoring && S_ISDIR(is) && S_ISDIR(was) && (is & 0500) != 0500;
    if (unreadable && fchmodat(work->dir, work->name, S_IRWXU, 0) < 0)
        return walk_fail(&search->walk, "open", err);
    if (unreadable || !same_entry(search, base, work))
        strv_add(search->paths, buffer_text(&search->walk.path));
    if (!restoring && search->paths->count > STAGE_MOST_CHANGES)
        return error_set(err, "more files changed in %s than the limit of %d", search->walk.root,
                         STAGE_MOST_CHANGES);
    return !(S_ISDIR(was) || (S_ISDIR(is) && !restoring)) || compare_children(search, base, work, err);
}

bool delta_find(const struct delta_sides *sides, const char *shown, struct strv *paths, struct error *err)
{
    struct search search = {
        .sides = sides,
        .walk = {.root = shown,
                 .excluded = sides->excluded,
                 .limits = sides->purpose == DELTA_RESTORE ? NULL : &stage_limits},
        .paths = paths,
    };
    auto_fd int base_dir = nofollow_open_parent(sides->base);
    if (base_dir < 0 && !nofollow_missing(errno))
        return error_errno(err, "read %s", sides->base);
    auto_fd int work_dir = nofollow_open_parent(sides->work);
    if (work_dir < 0 && !nofollow_missing(errno))
        return error_errno(err, "read %s", sides->work);
    struct side base = {.dir = base_dir, .name = path_name(sides->base)};
    struct side work = {.dir = work_dir, .name = path_name(sides->work)};
    const bool compared = compare(&search, &base, &work, err);
    walk_free(&search.walk);
    return compared;
}

bool delta_is_same_content(const char *path, const char *other)
{
    auto_fd int dir = nofollow_open_parent(path), other_dir = nofollow_open_parent(other);
    struct side one = {.dir = dir, .name = path_name(path)},
                two = {.dir = other_dir, .name = path_name(other)};
    if (!stat_side(&one) || !stat_side(&two) || one.status.st_size != two.status.st_size)
        return false;
    if (S_ISREG(one.status.st_mode) && S_ISREG(two.status.st_mode))
        return file_same_identity(&one.status, &two.status) || same_bytes(&one, &two);
    auto_free char *target = S_ISLNK(one.status.st_mode) ? nofollow_read_link(dir, one.name) : NULL;
    return target && links_to(&two, target);
}

static bool put_directory(const char *to, struct error *err)
{
    struct stat status;
    if (!nofollow_stat_or_absent(to, &status, err))
        return false;
    if (S_ISDIR(status.st_mode))
        return true;
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(to);
    return (parent.fd >= 0 && (!status.st_mode || file_unlink(parent.fd, path_name(to), 0)) &&
            mkdirat(parent.fd, path_name(to), S_IRWXU) == 0) ||
           error_errno(err, "make the directory %s", to);
}

bool delta_put(const char *from, mode_t mode, const char *to, const struct replace_options *replace,
               struct error *err)
{
    if (!mode || is_special(mode))
        return nofollow_remove(to, err);
    return nofollow_make_parents(to, err) &&
           (S_ISDIR(mode) ? put_directory(to, err) : dir_copy_over(from, to, replace, err));
}

bool delta_put_mode(mode_t mode, const char *to, struct error *err)
{
    if (!S_ISDIR(mode))
        return true;
    auto_fd int fd = path_open_nofollow(to, O_RDONLY | O_DIRECTORY, 0);
    return (fd >= 0 && fchmod(fd, dir_copy_mode(mode)) == 0) || error_errno(err, "write %s", to);
}

bool delta_apply(const char *from, const char *to, const struct strv *paths,
                 const struct replace_options *replace, struct error *err)
{
    auto_strv struct strv parents = {0};
    struct stat status;
    strv_foreach (path, paths) {
        auto_free char *source = path_join(from, path), *target = path_join(to, path);
        if (!nofollow_stat_or_absent(source, &status, err) ||
            !delta_put(source, status.st_mode, target, replace, err))
            return false;
        if (replace->synced)
            strv_take(&parents, path_parent(target));
    }
    for (size_t i = paths->count; i--;) {
        auto_free char *source = path_join(from, paths->items[i]), *target = path_join(to, paths->items[i]);
        if (!nofollow_stat_or_absent(source, &status, err) || !delta_put_mode(status.st_mode, target, err))
            return false;
    }
    strv_sort_unique(&parents);
    strv_foreach (parent, &parents)
        if (!nofollow_sync(parent, err))
            return false;
    return true;
}

bool delta_save(const char *file, const struct strv *paths, bool synced, struct error *err)
{
    auto_buffer struct buffer list = {0};
    strv_foreach (path, paths)
        buffer_add(&list, path, strlen(path) + 1);
    return file_replace(file, list.data, list.length, 0666, synced ? FILE_SYNCED : FILE_UNSYNCED, err);
}

bool delta_load(const char *file, struct strv *paths, struct error *err)
{
    auto_buffer struct buffer list = {0};
    if (!file_read(AT_FDCWD, file, (size_t)2 * STAGE_MOST_CHANGES * (STAGE_MOST_PATH + 1), &list, err))
        return err->code == ENOENT;
    for (size_t at = 0; at < list.length; at += strlen(list.data + at) + 1) {
        const char *path = list.data + at;
        if (*path && !path_stays_inside(path))
            return error_input(err, "%s is damaged: %s leads out of its directory", file, path);
        strv_add(paths, path);
    }
    return true;
}
