#include "os/nofollow.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <limits.h>
#include <stdio.h>

int nofollow_open_parent(const char *path)
{
    auto_free char *parent = path_parent(path);
    return path_open_nofollow(parent, OPEN_HANDLE | O_DIRECTORY, 0);
}

bool nofollow_stat(const char *path, struct stat *status)
{
    return path_stat_nofollow(path, status, NULL);
}

/* `type` is S_IFDIR, or 0 for any but a link. Sets errno. */
static bool has_type(const struct stat *status, mode_t type)
{
    const bool fits = !S_ISLNK(status->st_mode) && (!type || (status->st_mode & S_IFMT) == type);
    if (!fits)
        errno = S_ISLNK(status->st_mode) ? ELOOP : ENOTDIR;
    return fits;
}

bool nofollow_reaches(const char *path)
{
    struct stat status;
    return nofollow_stat(path, &status) && has_type(&status, 0);
}

char *nofollow_read_link(int dir, const char *name)
{
    char target[PATH_MAX];
    const ssize_t length = readlinkat(dir, name, target, sizeof target);
    return length < 0 ? NULL : str_copy_n(target, (size_t)length);
}

char *nofollow_link_target(const char *path)
{
    auto_fd int parent = nofollow_open_parent(path);
    return parent < 0 ? NULL : nofollow_read_link(parent, path_name(path));
}

bool nofollow_missing(int code)
{
    return code == ENOENT || code == ENOTDIR || code == ELOOP;
}

bool nofollow_stat_or_absent(const char *path, struct stat *status, struct error *err)
{
    if (nofollow_stat(path, status))
        return true;
    *status = (struct stat){0};
    return nofollow_missing(errno) || error_errno(err, "look at %s", path);
}

static struct nofollow_identity identify(const char *path, mode_t type)
{
    struct nofollow_identity identity = {""};
    struct stat status;
    struct timespec born;
    if (path_stat_nofollow(path, &status, &born) && has_type(&status, type))
        snprintf(identity.text, sizeof identity.text, "%ju@%jd.%09ld", (uintmax_t)status.st_ino,
                 (intmax_t)born.tv_sec, born.tv_nsec);
    return identity;
}

struct nofollow_identity nofollow_identify(const char *path)
{
    return identify(path, S_IFDIR);
}

struct nofollow_identity nofollow_identify_file(const char *path)
{
    return identify(path, 0);
}

struct nofollow_identity nofollow_identify_for_good(const char *path)
{
    /* Only the owner may set one time alone. */
    const struct timespec only_atime[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    if (utimensat(AT_FDCWD, path, only_atime, AT_SYMLINK_NOFOLLOW) < 0)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    return nofollow_identify(path);
}

/* If the mode cannot be changed, the caller's own change to the directory reports the failure. */
struct nofollow_parent nofollow_parent_enter(const char *path)
{
    struct nofollow_parent parent = {.fd = nofollow_open_parent(path)};
    struct stat status;
    if (parent.fd >= 0 && faccessat(parent.fd, ".", W_OK, 0) < 0)
        file_unlock(parent.fd, ".", FILE_INNER_LOCKS);
    if (parent.fd >= 0 && fstat(parent.fd, &status) == 0 && !(status.st_mode & S_IWUSR) &&
        fchmodat(parent.fd, ".", (status.st_mode & ALLPERMS) | S_IWUSR, 0) == 0)
        parent.mode = status.st_mode;
    return parent;
}

void nofollow_parent_leave(struct nofollow_parent *parent)
{
    const int saved = errno;
    if (parent->mode && fchmodat(parent->fd, ".", parent->mode & ALLPERMS, 0) == 0)
        parent->mode = 0;
    errno = saved;
    fd_close(&parent->fd);
}

bool nofollow_make_parents(const char *path, struct error *err)
{
    auto_fd int fd = nofollow_open_parent(path);
    if (fd >= 0)
        return true;
    auto_free char *parent = path_parent(path);
    if (errno == ENOENT) {
        if (!nofollow_make_parents(parent, err))
            return false;
        fd = nofollow_open_parent(parent);
    }
    return (fd >= 0 && (mkdirat(fd, path_name(parent), 0777) == 0 || errno == EEXIST)) ||
           error_errno(err, "make the directory %s", parent);
}

bool nofollow_remove(const char *path, struct error *err)
{
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(path);
    if (parent.fd < 0)
        return nofollow_missing(errno) || error_errno(err, "remove %s", path);
    return dir_remove(parent.fd, path_name(path), err) || error_wrap(err, "%s", path);
}

bool nofollow_rename(const char *from, const char *to, enum file_rename how)
{
    auto_fd int from_dir = nofollow_open_parent(from);
    auto_fd int to_dir = from_dir < 0 ? -1 : nofollow_open_parent(to);
    return to_dir >= 0 && file_rename(from_dir, path_name(from), to_dir, path_name(to), how);
}

bool nofollow_sync(const char *path, struct error *err)
{
    struct stat status;
    if (!nofollow_stat_or_absent(path, &status, err))
        return false;
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    auto_fd int fd = path_open_nofollow(path, O_RDONLY, 0);
    return (fd >= 0 && file_sync(fd)) || error_errno(err, "sync %s", path);
}
