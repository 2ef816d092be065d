#include "os/tempdir.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

static void remove_abandoned(const char *parent, const char *prefix)
{
    struct error ignored; /* what stays only takes up room, until the next attempt */
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, parent, &names, &ignored);
    strv_foreach (name, &names) {
        if (!str_starts(name, prefix) || strlen(name) != strlen(prefix) + strlen("XXXXXX"))
            continue;
        auto_free char *path = path_join(parent, name);
        auto_fd int fd = dir_open(AT_FDCWD, path);
        struct stat status;
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
            flock(fd, LOCK_EX | LOCK_NB) == 0)
            dir_remove(AT_FDCWD, path, &ignored);
    }
}

bool tempdir_make(struct tempdir *dir, const char *parent, const char *prefix, struct error *err)
{
    remove_abandoned(parent, prefix);
    /* Until the directory is locked, another process may remove it as abandoned. */
    do {
        tempdir_free(dir);
        *dir = (struct tempdir){dir_make_temporary(parent, prefix, err), -1};
        if (!dir->path)
            return false;
        dir->fd = dir_open(AT_FDCWD, dir->path);
        if (dir->fd < 0 ? errno != ENOENT : TEMP_FAILURE_RETRY(flock(dir->fd, LOCK_EX)) < 0)
            return error_errno(err, "lock %s", dir->path);
    } while (!path_exists(dir->path));
    return true;
}

void tempdir_free(struct tempdir *dir)
{
    struct error ignored; /* the next tempdir_make tries again */
    if (!dir->path)
        return;
    dir_remove(AT_FDCWD, dir->path, &ignored);
    fd_close(&dir->fd);
    free(TAKE(dir->path));
}
