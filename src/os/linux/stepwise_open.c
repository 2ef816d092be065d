#include "os/linux/stepwise_open.h"

#include "base/auto.h"
#include "base/str.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* With O_DIRECTORY a link gives ENOTDIR, and with O_PATH it is opened. */
static int open_entry(int dir, const char *name, int flags, mode_t mode)
{
    auto_fd int fd = openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC, mode);
    const int cause = errno;
    struct stat status;
    const bool is_link =
        (fd >= 0 ? fstat(fd, &status) == 0 && !(flags & O_NOFOLLOW)
                 : cause == ENOTDIR && fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0) &&
        S_ISLNK(status.st_mode);
    if (is_link)
        fd_close(&fd);
    errno = is_link ? ELOOP : cause;
    return fd_take(&fd);
}

int stepwise_open(int dir, const char *path, int flags, mode_t mode, bool beneath)
{
    const size_t length = path[0] == '/' ? 1 : strcspn(path, "/");
    auto_free char *name = str_copy_n(path, length);
    const char *rest = path + length + strspn(path + length, "/");
    if (beneath && (str_equal(name, "/") || str_equal(name, ".."))) {
        errno = EXDEV;
        return -1;
    }
    if (!*rest)
        return open_entry(dir, name, flags | (path[length] ? O_DIRECTORY : 0), mode);
    int next = open_entry(dir, name, O_PATH | O_DIRECTORY, 0);
    const int fd = next < 0 ? -1 : stepwise_open(next, rest, flags, mode, beneath), cause = errno;
    fd_close(&next);
    errno = cause;
    return fd;
}
