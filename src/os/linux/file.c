/* The functions of os/file.h that need Linux's own calls. */
#include "os/file.h"

#include "base/str.h"
#include "os/primitives.h"

#include <stdio.h>
#include <sys/sendfile.h>

bool file_sync(int fd)
{
    return fsync(fd) == 0;
}

bool file_sync_data(int fd)
{
    return fdatasync(fd) == 0;
}

bool file_sync_all(int fd)
{
    return syncfs(fd) == 0;
}

bool file_copy_fd(int from, int to)
{
    const size_t most = 1 << 30;
    ssize_t moved;
    /* copy_file_range shares blocks where the file system can, but does not cross file systems. */
    while ((moved = TEMP_FAILURE_RETRY(copy_file_range(from, NULL, to, NULL, most, 0))) > 0)
        continue;
    if (moved == 0 || (errno != EXDEV && errno != EINVAL && errno != EOPNOTSUPP && errno != ENOSYS))
        return moved == 0;
    while ((moved = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, most))) > 0)
        continue;
    return moved == 0;
}

/* file_copy_fd shares the blocks. */
int file_clone(int from, int dir, const char *name)
{
    (void)from, (void)dir, (void)name;
    errno = ENOTSUP;
    return -1;
}

/* Linux's flags take a capability that no jail has, and its ACLs do not bind the owner. */
bool file_unlock(int dir, const char *name, enum file_locks which)
{
    (void)dir, (void)name, (void)which;
    return false;
}

bool file_unlink(int dir, const char *name, int flags)
{
    return unlinkat(dir, name, flags) == 0;
}

bool file_rename(int from_dir, const char *from, int to_dir, const char *to, enum file_rename how)
{
    static const unsigned flags[] = {
        [FILE_REPLACE] = 0, [FILE_NO_REPLACE] = RENAME_NOREPLACE, [FILE_EXCHANGE] = RENAME_EXCHANGE};
    return renameat2(from_dir, from, to_dir, to, flags[how]) == 0;
}

int file_open_unnamed(int dir, mode_t mode)
{
    return openat(dir, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
}

bool file_name_unnamed(int fd, int dir, const char *name)
{
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, link, dir, name, AT_SYMLINK_FOLLOW) == 0;
}

int file_open_entry(int dir, const char *name)
{
    return openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

bool file_give(int entry, uid_t user, gid_t group)
{
    return fchownat(entry, "", user, group, AT_EMPTY_PATH) == 0;
}

bool file_birth_time(int dir, const char *path, struct timespec *time)
{
    struct statx status;
    if (statx(dir, path, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, STATX_BTIME, &status) < 0)
        return false;
    if (!(status.stx_mask & STATX_BTIME)) {
        errno = ENOTSUP;
        return false;
    }
    *time = (struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
    return true;
}
