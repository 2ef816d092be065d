/* The functions of os/file.h that need Linux's own calls. */
#include "os/file.h"

#include "base/hash.h"
#include "base/str.h"

#include <stdio.h>
#include <sys/sendfile.h>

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

bool file_rename(int from_dir, const char *from, int to_dir, const char *to, enum file_rename how)
{
    static const unsigned flags[] = {
        [FILE_REPLACE] = 0, [FILE_NO_REPLACE] = RENAME_NOREPLACE, [FILE_EXCHANGE] = RENAME_EXCHANGE};
    return renameat2(from_dir, from, to_dir, to, flags[how]) == 0;
}

/* For a file system without O_TMPFILE. Sets errno. */
static bool place_by_name(int from, int dir, const char *name, mode_t mode)
{
    auto_free char *token = hash_random_hex(6);
    auto_free char *temporary = str_format(".stockade-%s.tmp", token);
    auto_fd int to = openat(dir, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    const bool placed = to >= 0 && file_copy_fd(from, to) && file_sync_data(to) &&
                        (file_rename(dir, temporary, dir, name, FILE_NO_REPLACE) ||
                         (errno == EINVAL && linkat(dir, temporary, dir, name, 0) == 0));
    const int cause = errno;
    unlinkat(dir, temporary, 0); /* already gone after a rename */
    errno = cause;
    return placed;
}

bool file_place(int from, int dir, const char *name, mode_t mode)
{
    auto_fd int to = openat(dir, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (to < 0)
        return place_by_name(from, dir, name, mode);
    auto_free char *nameless = str_format("/proc/self/fd/%d", to);
    return file_copy_fd(from, to) && file_sync_data(to) &&
           linkat(AT_FDCWD, nameless, dir, name, AT_SYMLINK_FOLLOW) == 0;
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
