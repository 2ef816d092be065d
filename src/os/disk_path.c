#include "os/disk_path.h"

#include "base/auto.h"
#include "base/path.h"

#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static char *resolve(const char *path, int links, struct error *err)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if ((errno != ENOENT && errno != ENOTDIR && errno != EACCES) || strcmp(path, ".") == 0 || links == 0) {
        error_errno(err, "%s", path);
        return NULL;
    }
    auto_free char *parent = path_parent(path);
    auto_free char *above = resolve(parent, links, err);
    if (!above)
        return NULL;
    auto_free char *whole = path_join(above, path_name(path));
    path_clean(whole);
    char target[PATH_MAX];
    const ssize_t length = readlink(whole, target, sizeof target - 1);
    if (length < 0)
        return TAKE(whole);
    target[length] = '\0';
    auto_free char *next = path_join(above, target);
    return resolve(next, links - 1, err);
}

char *path_resolve(const char *path, struct error *err)
{
    enum {
        MOST_LINKS = 40
    };
    return resolve(path, MOST_LINKS, err);
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int path_open_beneath(int dir, const char *path, int flags, mode_t mode)
{
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const struct open_how how = {
        .flags = (unsigned)flags | O_CLOEXEC,
        .mode = creates ? mode : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS,
    };
    return (int)syscall(SYS_openat2, dir, *path ? path : ".", &how, sizeof how);
}
