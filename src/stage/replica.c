#include "stage/replica.h"

#include "base/path.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/nofollow.h"

#include <stdio.h>

/* An entry and its copy. */
struct pair {
    int from_dir, to_dir;
    const char *from, *to;
    struct stat status;
};

mode_t replica_mode(mode_t mode)
{
    return mode & (S_ISDIR(mode) ? ALLPERMS & ~(mode_t)S_ISUID : ACCESSPERMS);
}

static bool finish(int copy, const struct stat *status, const struct replica *replica)
{
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    if (replica->use == REPLICA_BACKUP && (status->st_uid != geteuid() || status->st_gid != getegid()) &&
        fchown(copy, status->st_uid, status->st_gid) < 0 && errno != EPERM && errno != EINVAL)
        return false;
    return fchmod(copy, replica_mode(status->st_mode)) == 0 && futimens(copy, times) == 0 &&
           (!replica->synced || fsync(copy) == 0);
}

static bool copy_file(const struct pair *pair, const struct replica *replica, const char *path)
{
    const bool shared = replica->shared && pair->status.st_nlink > 1;
    if (shared)
        strv_add(replica->shared, path);
    /* The source is about to be replaced by a copy, so the backup can be the file itself. */
    if (shared && replica->use == REPLICA_BACKUP &&
        linkat(pair->from_dir, pair->from, pair->to_dir, pair->to, 0) == 0)
        return true;

    auto_fd int source = openat(pair->from_dir, pair->from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (source < 0)
        return false;
    auto_fd int copy = openat(pair->to_dir, pair->to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0 || !file_copy_fd(source, copy) || !finish(copy, &pair->status, replica))
        return false;
    struct stat seen = pair->status;
    if (replica->stamps && (replica->use == REPLICA_BACKUP || fstat(copy, &seen) == 0))
        stamps_add(replica->stamps, path, &seen);
    return true;
}

static bool copy_link(const struct pair *pair)
{
    auto_free char *target = nofollow_read_link(pair->from_dir, pair->from);
    return target && symlinkat(target, pair->to_dir, pair->to) == 0;
}

static bool copy_entry(struct pair *pair, const struct replica *replica, struct walk *walk,
                       struct error *err);

static bool copy_directory(const struct pair *pair, const struct replica *replica, struct walk *walk,
                           struct error *err)
{
    auto_strv struct strv names = {0};
    auto_fd int from = dir_open(pair->from_dir, pair->from);
    if (from < 0 || (mkdirat(pair->to_dir, pair->to, 0700) < 0 && errno != EEXIST))
        return walk_fail(walk, "copy", err);
    auto_fd int to = dir_open(pair->to_dir, pair->to);
    if (to < 0 || !dir_list(from, ".", &names, err))
        return walk_fail(walk, "copy", err);
    strv_foreach (name, &names) {
        struct pair child = {.from_dir = from, .to_dir = to, .from = name, .to = name};
        if (!walk_enter(walk, name, err))
            return false;
        if (!walk_in_hole(walk->holes, walk->path.data) && !copy_entry(&child, replica, walk, err))
            return false;
        walk_leave(walk);
    }
    return finish(to, &pair->status, replica) || walk_fail(walk, "copy", err);
}

static bool copy_entry(struct pair *pair, const struct replica *replica, struct walk *walk, struct error *err)
{
    if (fstatat(pair->from_dir, pair->from, &pair->status, AT_SYMLINK_NOFOLLOW) < 0)
        return walk_fail(walk, "copy", err);
    switch (pair->status.st_mode & S_IFMT) {
    case S_IFDIR:
        return copy_directory(pair, replica, walk, err);
    case S_IFREG:
        return copy_file(pair, replica, buffer_text(&walk->path)) || walk_fail(walk, "copy", err);
    case S_IFLNK:
        return copy_link(pair) || walk_fail(walk, "copy", err);
    default:
        return true;
    }
}

bool replica_make(const char *from, const char *to, const struct replica *replica, struct error *err)
{
    auto_walk struct walk walk = {.root = from, .holes = replica->holes};
    auto_fd int from_dir = nofollow_open_parent(from);
    auto_fd int to_dir = from_dir < 0 ? -1 : nofollow_open_parent(to);
    struct pair pair = {.from_dir = from_dir, .to_dir = to_dir, .from = path_name(from), .to = path_name(to)};
    return to_dir < 0 ? walk_fail(&walk, "copy", err) : copy_entry(&pair, replica, &walk, err);
}

bool replica_put(const char *from, const char *to, const struct replica_put *put, struct error *err)
{
    auto_walk struct walk walk = {.root = from};
    auto_fd int from_dir = nofollow_open_parent(from);
    if (from_dir < 0)
        return walk_fail(&walk, "copy", err);
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(to);
    if (parent.fd < 0)
        return error_errno(err, "write %s", to);

    struct pair pair = {.from_dir = from_dir, .to_dir = parent.fd, .from = path_name(from), .to = put->spare};
    const struct replica replica = {.use = REPLICA_BACKUP, .synced = put->synced};
    if (!dir_remove(parent.fd, put->spare, err))
        return false;
    bool done = (put->link && linkat(from_dir, pair.from, parent.fd, put->spare, 0) == 0) ||
                copy_entry(&pair, &replica, &walk, err);
    if (done && renameat(parent.fd, put->spare, parent.fd, path_name(to)) < 0)
        done = (errno == EISDIR && dir_remove(parent.fd, path_name(to), err) &&
                renameat(parent.fd, put->spare, parent.fd, path_name(to)) == 0) ||
               error_errno(err, "write %s", to);
    /* A rename between two names of one file does nothing, and leaves the spare. */
    struct error ignored;
    return dir_remove(parent.fd, put->spare, done ? err : &ignored) && done;
}
