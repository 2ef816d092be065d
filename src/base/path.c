#include "base/path.h"

#include "base/auto.h"
#include "base/str.h"

#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

char *path_join(const char *dir, const char *name)
{
    if (name[0] == '/' || !name[0])
        return str_format("%s", name[0] ? name : dir);
    return str_format("%s%s%s", dir, str_ends(dir, "/") ? "" : "/", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return str_format(".");
    return str_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void path_clean(char *path)
{
    if (!path[0])
        return;
    char *const start = path + (path[0] == '/');
    char *out = start, *floor = start; /* a relative path's leading ".." stay, below `floor` */
    for (const char *in = start; *in;) {
        const size_t length = strcspn(in, "/");
        const bool up = length == 2 && in[0] == '.' && in[1] == '.';
        if (up && out > floor) {
            while (out > floor && *--out != '/')
                continue;
        } else if (length && !(length == 1 && in[0] == '.') && !(up && start > path)) {
            if (out > start)
                *out++ = '/';
            memmove(out, in, length);
            out += length;
            if (up)
                floor = out;
        }
        in += length + (in[length] == '/');
    }
    if (out == path)
        *out++ = '.';
    *out = '\0';
}

const char *path_below(const char *path, const char *dir)
{
    const char *rest = str_after(path, dir);
    if (!rest || !*rest || strcmp(dir, "/") == 0)
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_stays_inside(const char *path)
{
    return path[0] && path[0] != '/' && strcmp(path, "..") != 0 && !str_starts(path, "../") &&
           !str_ends(path, "/..") && !strstr(path, "/../");
}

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
