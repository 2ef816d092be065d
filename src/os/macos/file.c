/* The functions of os/file.h that need macOS's own calls, but for those of file_locks.c. */
#include "os/file.h"

#include "os/primitives.h"

#include <sys/clonefile.h>

/* fsync() leaves the bytes in the drive's cache. It is all that a network's file system has. */
bool file_sync(int fd)
{
    return TEMP_FAILURE_RETRY(fcntl(fd, F_FULLFSYNC)) == 0 ||
           ((errno == ENOTSUP || errno == EOPNOTSUPP || errno == ENOTTY || errno == EINVAL) &&
            fsync(fd) == 0);
}

bool file_sync_data(int fd)
{
    return file_sync(fd);
}

/* It returns the cause, and leaves errno alone. */
bool file_sync_all(int fd)
{
    const int cause = fsync_volume_np(fd, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
    if (cause > 0)
        errno = cause;
    return cause == 0;
}

bool file_copy_fd(int from, int to)
{
    char chunk[65536];
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0)
        for (ssize_t done = 0, put; done < got; done += put)
            if ((put = TEMP_FAILURE_RETRY(write(to, chunk + done, (size_t)(got - done)))) < 0)
                return false;
    return got == 0;
}

/* A clone has its source's flags and mode, so one that is locked, or that we could not open, is not made. */
int file_clone(int from, int dir, const char *name)
{
    struct stat status;
    if (fstat(from, &status) < 0 || !(status.st_mode & S_IRUSR) ||
        (status.st_flags & (UF_IMMUTABLE | UF_APPEND | SF_IMMUTABLE | SF_APPEND)) ||
        fclonefileat(from, dir, name, CLONE_NOFOLLOW | CLONE_NOOWNERCOPY) < 0)
        return -1;
    const int copy = openat(dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (copy < 0)
        file_unlink(dir, name, 0);
    return copy;
}

int file_open_unnamed(int dir, mode_t mode)
{
    (void)dir, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool file_name_unnamed(int fd, int dir, const char *name)
{
    (void)fd, (void)dir, (void)name;
    errno = ENOTSUP;
    return false;
}

int file_open_entry(int dir, const char *name)
{
    struct stat status;
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return -1;
    if (!S_ISCHR(status.st_mode) && !S_ISBLK(status.st_mode))
        return openat(dir, name, O_RDONLY | O_SYMLINK | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    errno = ENOTSUP;
    return -1;
}

bool file_give(int entry, uid_t user, gid_t group)
{
    return fchown(entry, user, group) == 0;
}

bool file_birth_time(int dir, const char *path, struct timespec *time)
{
    struct stat status;
    if ((*path ? fstatat(dir, path, &status, AT_SYMLINK_NOFOLLOW) : fstat(dir, &status)) < 0)
        return false;
    if (status.st_birthtimespec.tv_sec <= 0) {
        errno = ENOTSUP;
        return false;
    }
    *time = status.st_birthtimespec;
    return true;
}
