/* The functions of os/disk_path.h that need Linux's own calls. */
#include "os/disk_path.h"

#include "os/file.h"
#include "os/jailed.h"
#include "os/linux/stepwise_open.h"

#include <errno.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_without_links(int dir, const char *path, int flags, mode_t mode, unsigned resolve)
{
    /* Unlike open(), openat2() refuses a mode unless it creates a file. */
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const struct open_how how = {
        .flags = (unsigned)flags | O_CLOEXEC,
        .mode = creates ? mode : 0,
        .resolve = resolve | RESOLVE_NO_SYMLINKS,
    };
    const int fd = (int)syscall(SYS_openat2, dir, path, &how, sizeof how);
    if (fd >= 0 || errno != ENOSYS)
        return fd;
    /* A jail's filter cannot see into that call. */
    if (jailed_here())
        return stepwise_open(dir, path, flags, mode, resolve & RESOLVE_BENEATH);
    errno = ENOSYS;
    return -1;
}

int path_open_nofollow(const char *path, int flags, mode_t mode)
{
    return open_without_links(AT_FDCWD, path, flags, mode, 0);
}

int path_open_beneath(int dir, const char *path, int flags, mode_t mode)
{
    return open_without_links(dir, *path ? path : ".", flags, mode, RESOLVE_BENEATH);
}

bool path_stat_nofollow(const char *path, struct stat *status, struct timespec *born)
{
    auto_fd int fd = path_open_nofollow(path, O_PATH | O_NOFOLLOW, 0);
    if (born)
        *born = (struct timespec){0};
    return fd >= 0 && fstat(fd, status) == 0 && (!born || file_birth_time(fd, "", born) || errno == ENOTSUP);
}

bool path_is_resolved(const char *path)
{
    auto_fd int fd = path_open_nofollow(path, O_PATH, 0);
    return (fd >= 0 || errno != ELOOP) && !strstr(path, "/..");
}
