/* The functions of os/disk_path.h that need macOS's own calls. */
#include "os/disk_path.h"

#include "base/auto.h"
#include "base/str.h"

/* The kernel refuses O_NOFOLLOW beside O_NOFOLLOW_ANY. */
static int open_without_links(int dir, const char *path, int flags, mode_t mode)
{
    return openat(dir, path, (flags & ~O_NOFOLLOW) | O_NOFOLLOW_ANY | O_CLOEXEC, mode);
}

int path_open_nofollow(const char *path, int flags, mode_t mode)
{
    return open_without_links(AT_FDCWD, path, flags, mode);
}

/* With no link followed, only these lead out. */
int path_open_beneath(int dir, const char *path, int flags, mode_t mode)
{
    auto_free char *between_slashes = str_format("/%s/", path);
    if (path[0] != '/' && !strstr(between_slashes, "/../"))
        return open_without_links(dir, *path ? path : ".", flags, mode);
    errno = EXDEV;
    return -1;
}

bool path_stat_nofollow(const char *path, struct stat *status, struct timespec *born)
{
    if (fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW_ANY) < 0)
        return false;
    if (born)
        *born = status->st_birthtimespec;
    return true;
}

/* A path with no link may still be in another case than the disk's. */
bool path_is_resolved(const char *path)
{
    (void)path;
    return false;
}
