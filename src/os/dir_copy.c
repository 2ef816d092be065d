#include "os/dir_copy.h"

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

mode_t dir_copy_mode(mode_t mode)
{
    return mode & (S_ISDIR(mode) ? ALLPERMS & ~(mode_t)S_ISUID : ACCESSPERMS);
}

static bool fail(const struct pair *pair, const struct copy_options *options, const struct walk *walk,
                 struct error *err)
{
    return options->purpose == COPY_PLAIN ? error_errno(err, "copy %s", pair->from)
                                          : walk_fail(walk, "copy", err);
}

/* The top comes last, and its file_sync has the drive store all of the tree. Sets errno. */
static bool sync_copy(int copy, const struct walk *walk)
{
    return walk->depth ? fsync(copy) == 0 : file_sync(copy);
}

/* Sets errno. */
static bool copy_attributes(int copy, const struct stat *status, const struct copy_options *options,
                            const struct walk *walk)
{
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    const mode_t mode =
        options->purpose == COPY_PLAIN ? status->st_mode & ACCESSPERMS : dir_copy_mode(status->st_mode);
    if (options->purpose == COPY_FOR_BACKUP && (status->st_uid != geteuid() || status->st_gid != getegid()) &&
        fchown(copy, status->st_uid, status->st_gid) < 0 && errno != EPERM && errno != EINVAL)
        return false;
    return fchmod(copy, mode) == 0 && futimens(copy, times) == 0 &&
           (!options->synced || sync_copy(copy, walk));
}

static bool copy_file(struct pair *pair, const struct copy_options *options, const struct walk *walk,
                      struct error *err)
{
    const char *path = buffer_text(&walk->path);
    const bool backup = options->purpose == COPY_FOR_BACKUP;
    if (options->hard_linked && pair->status.st_nlink > 1) {
        strv_add(options->hard_linked, path);
        /* The caller replaces the source with a copy, so the backup can be the file itself. */
        if (backup && linkat(pair->from_dir, pair->from, pair->to_dir, pair->to, 0) == 0)
            return true;
    }

    /* A running script may have put something else at the name, so the open file's own status counts. */
    auto_fd int source =
        openat(pair->from_dir, pair->from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (source < 0 || fstat(source, &pair->status) < 0)
        return fail(pair, options, walk, err);
    if (!S_ISREG(pair->status.st_mode))
        return error_set(err, "copy %s: not a file, a directory or a link", pair->from);
    auto_fd int copy = file_copy_to_new(source, pair->to_dir, pair->to);
    if (copy < 0 || !copy_attributes(copy, &pair->status, options, walk))
        return fail(pair, options, walk, err);
    /* A file that is missing from the index is only compared by its bytes. */
    struct stat indexed = pair->status;
    if (options->ctime_index && (backup || fstat(copy, &indexed) == 0))
        ctime_index_add(options->ctime_index, path, &indexed);
    return true;
}

/* Sets errno. */
static bool copy_link(const struct pair *pair)
{
    auto_free char *target = nofollow_read_link(pair->from_dir, pair->from);
    return target && symlinkat(target, pair->to_dir, pair->to) == 0;
}

static bool copy_entry(struct pair *pair, const struct copy_options *options, struct walk *walk,
                       struct error *err);

static bool copy_directory(const struct pair *pair, const struct copy_options *options, struct walk *walk,
                           struct error *err)
{
    const bool plain = options->purpose == COPY_PLAIN;
    auto_fd int from = dir_open(pair->from_dir, pair->from);
    if (from < 0 || (mkdirat(pair->to_dir, pair->to, 0700) < 0 && (plain || errno != EEXIST)))
        return fail(pair, options, walk, err);
    if (plain && walk->depth >= DIR_MOST_DEPTH)
        return error_set(err, "directories are nested deeper than the limit of %d", DIR_MOST_DEPTH);
    auto_strv struct strv names = {0};
    auto_fd int to = dir_open(pair->to_dir, pair->to);
    if (to < 0)
        return fail(pair, options, walk, err);
    if (!dir_list(from, ".", &names, err))
        return !plain && walk_fail(walk, "copy", err);
    strv_foreach (name, &names) {
        struct pair child = {.from_dir = from, .to_dir = to, .from = name, .to = name};
        if (!walk_enter(walk, name, err))
            return false;
        if (!walk_is_excluded(walk->excluded, walk->path.data) && !copy_entry(&child, options, walk, err))
            return false;
        walk_leave(walk);
    }
    return copy_attributes(to, &pair->status, options, walk) || fail(pair, options, walk, err);
}

static bool copy_entry(struct pair *pair, const struct copy_options *options, struct walk *walk,
                       struct error *err)
{
    if (fstatat(pair->from_dir, pair->from, &pair->status, AT_SYMLINK_NOFOLLOW) < 0)
        return fail(pair, options, walk, err);
    const mode_t mode = pair->status.st_mode;
    if (S_ISDIR(mode))
        return copy_directory(pair, options, walk, err);
    if (S_ISLNK(mode))
        return copy_link(pair) || fail(pair, options, walk, err);
    const bool left_out = !S_ISREG(mode) && options->purpose != COPY_PLAIN;
    return left_out || copy_file(pair, options, walk, err);
}

bool dir_copy(int from_dir, const char *from, int to_dir, const char *to, struct error *err)
{
    auto_walk struct walk walk = {.root = from};
    struct pair pair = {.from_dir = from_dir, .to_dir = to_dir, .from = from, .to = to};
    return copy_entry(&pair, &(struct copy_options){.purpose = COPY_PLAIN}, &walk, err);
}

bool dir_copy_with(const char *from, const char *to, const struct copy_options *options, struct error *err)
{
    auto_walk struct walk walk = {.root = from, .excluded = options->excluded, .limits = options->limits};
    auto_fd int from_dir = nofollow_open_parent(from);
    auto_fd int to_dir = from_dir < 0 ? -1 : nofollow_open_parent(to);
    struct pair pair = {.from_dir = from_dir, .to_dir = to_dir, .from = path_name(from), .to = path_name(to)};
    return to_dir < 0 ? walk_fail(&walk, "copy", err) : copy_entry(&pair, options, &walk, err);
}

bool dir_copy_over(const char *from, const char *to, const struct replace_options *replace, struct error *err)
{
    auto_walk struct walk walk = {.root = from};
    auto_fd int from_dir = nofollow_open_parent(from);
    if (from_dir < 0)
        return walk_fail(&walk, "copy", err);
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(to);
    if (parent.fd < 0)
        return error_errno(err, "write %s", to);

    struct pair pair = {
        .from_dir = from_dir, .to_dir = parent.fd, .from = path_name(from), .to = replace->temp_name};
    const struct copy_options options = {.purpose = COPY_FOR_BACKUP, .synced = replace->synced};
    if (!dir_remove(parent.fd, replace->temp_name, err))
        return false;
    bool done = (replace->link && linkat(from_dir, pair.from, parent.fd, replace->temp_name, 0) == 0) ||
                copy_entry(&pair, &options, &walk, err);
    if (done && !file_rename(parent.fd, replace->temp_name, parent.fd, path_name(to), FILE_REPLACE))
        done = (errno == EISDIR && dir_remove(parent.fd, path_name(to), err) &&
                file_rename(parent.fd, replace->temp_name, parent.fd, path_name(to), FILE_REPLACE)) ||
               error_errno(err, "write %s", to);
    /* A rename between two names of one file does nothing, and leaves the temporary name. */
    struct error ignored; /* the first failure is the one to report */
    return dir_remove(parent.fd, replace->temp_name, done ? err : &ignored) && done;
}
