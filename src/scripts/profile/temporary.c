#include "scripts/profile/temporary.h"

#include "base/hash.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/user_dirs.h"

#include <errno.h>
#include <sys/file.h>

enum {
    MOST_NAMES = 16
};

/* False if the name is another user's, or is not a private directory. */
static bool lock_own(struct profile_temporary *temporary)
{
    struct stat held = {0}, named = {0};
    /* Until it is locked, another run may remove it. */
    do {
        fd_close(&temporary->fd);
        if (mkdir(temporary->path, 0700) < 0 && errno != EEXIST)
            return false;
        temporary->fd = dir_open(AT_FDCWD, temporary->path);
        if (temporary->fd < 0 && errno == ENOENT)
            continue;
        if (temporary->fd < 0 || fstat(temporary->fd, &held) < 0 || held.st_uid != geteuid() ||
            fchmod(temporary->fd, 0700) < 0 || TEMP_FAILURE_RETRY(flock(temporary->fd, LOCK_SH)) < 0)
            return false;
    } while (temporary->fd < 0 || lstat(temporary->path, &named) < 0 || !file_same_identity(&held, &named));
    return true;
}

bool profile_temporary_open(struct profile_temporary *temporary, const char *parent, const char *project,
                            struct error *err)
{
    temporary->fd = -1;
    /* The name is short, since the paths of sockets start with it. */
    for (int attempt = 0; attempt < MOST_NAMES; attempt++) {
        auto_free char *seed = str_format("%d %u %s", attempt, geteuid(), project);
        temporary->path = str_format("%s/" USER_DIRS_WORK_PREFIX "%.10s", parent, hash_text(seed).hex);
        if (lock_own(temporary))
            return true;
        const int cause = errno;
        fd_close(&temporary->fd);
        free(TAKE(temporary->path));
        errno = cause;
    }
    return error_errno(err, "make a directory in %s", parent);
}

void profile_temporary_close(struct profile_temporary *temporary)
{
    if (!temporary->path)
        return;
    if (flock(temporary->fd, LOCK_EX | LOCK_NB) == 0)
        rmdir(temporary->path);
    fd_close(&temporary->fd);
    free(TAKE(temporary->path));
}
