#include "scripts/credentials/git_lock.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <poll.h>
#include <stdio.h>

enum {
    TRIES = 50,
    PAUSE_MS = 20,
};

bool git_lock_take(struct git_lock *lock, const char *path, struct error *err)
{
    lock->target = path_resolve(path, err);
    if (!lock->target)
        return false;
    auto_free char *name = str_format("%s.lock", lock->target);
    for (int tries = 1; (lock->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0; tries++) {
        if (errno != EEXIST || tries == TRIES)
            return error_errno(err, "take git's lock %s", name);
        poll(NULL, 0, PAUSE_MS);
    }
    lock->path = TAKE(name);
    return true;
}

/* Only root can give a file away. In a shared repository the group is what counts. */
static bool copy_ownership(int fd, const struct stat *status)
{
    return fchown(fd, status->st_uid, status->st_gid) == 0 || fchown(fd, geteuid(), status->st_gid) == 0 ||
           errno == EPERM || errno == EINVAL;
}

bool git_lock_commit(struct git_lock *lock, const struct buffer *text, struct error *err)
{
    struct stat status;
    if (stat(lock->target, &status) < 0 || !copy_ownership(lock->fd, &status) ||
        fchmod(lock->fd, status.st_mode & ALLPERMS) < 0 ||
        !file_write_fd(lock->fd, text->data, text->length) || !file_sync_data(lock->fd) ||
        rename(lock->path, lock->target) < 0)
        return error_errno(err, "write %s", lock->target);
    fd_close(&lock->fd);
    free(TAKE(lock->path));
    return true;
}

void git_lock_release(struct git_lock *lock)
{
    if (lock->path) {
        unlink(lock->path);
        fd_close(&lock->fd);
    }
    free(TAKE(lock->path));
    free(TAKE(lock->target));
}
