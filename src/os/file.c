#include "os/file.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/primitives.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>

bool file_read_fd(int fd, size_t limit, struct buffer *content)
{
    char chunk[32768];
    for (size_t total = 0;;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (got <= 0)
            return got == 0;
        total += (size_t)got;
        if (total > limit) {
            errno = EFBIG;
            return false;
        }
        buffer_add(content, chunk, (size_t)got);
    }
}

bool file_read(int dir, const char *path, size_t limit, struct buffer *content, struct error *err)
{
    auto_fd int fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "%s", path);
    if (!S_ISREG(status.st_mode))
        return error_input(err, "%s: not a regular file", path);
    if ((size_t)status.st_size > limit)
        return error_input(err, "%s: larger than the limit of %zu bytes", path, limit);
    return file_read_fd(fd, limit, content) || error_errno(err, "%s", path);
}

bool file_write_fd(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        const ssize_t put = TEMP_FAILURE_RETRY(write(fd, at, length));
        if (put < 0)
            return false;
        at += put;
        length -= (size_t)put;
    }
    return true;
}

static bool lock_if_still_named(int fd, const char *path)
{
    struct stat opened, named;
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &opened) == 0 &&
           lstat(path, &named) == 0 && file_same_identity(&opened, &named);
}

/*
 * The temporary name is fixed, so that the next writer clears what a killed one left. The name belongs to the
 * writer that has its file locked; any other writer takes a random name.
 */
static int open_temporary(const char *path, mode_t mode, char **temporary)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    *temporary = str_format("%s.stockade.tmp", path);
    auto_fd int fd = open(*temporary, flags, mode);
    if (fd < 0 && errno == EEXIST) {
        auto_fd int stale = open(*temporary, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (lock_if_still_named(stale, *temporary) && unlink(*temporary) == 0)
            fd = open(*temporary, flags, mode);
    } else if (fd < 0) {
        return -1;
    }
    /* Where files cannot be locked, no other writer can remove this file as stale. */
    errno = 0;
    if (lock_if_still_named(fd, *temporary) || errno == ENOLCK)
        return fd_take(&fd);
    auto_free char *token = hash_random_hex(6);
    free(*temporary);
    *temporary = str_format("%s.%s.tmp", path, token);
    return open(*temporary, flags, mode);
}

bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode, enum file_sync sync,
                  struct error *err)
{
    auto_free char *temporary = NULL;
    auto_fd int fd = open_temporary(path, mode, &temporary);
    if (fd < 0)
        return error_errno(err, "write %s", path);
    if (!file_write_fd(fd, bytes, length) || (sync == FILE_SYNCED && !file_sync_data(fd)) ||
        rename(temporary, path) < 0) {
        error_errno(err, "write %s", path);
        unlink(temporary); /* if it stays, the next writer clears it */
        return false;
    }
    auto_free char *parent = path_parent(path);
    return sync == FILE_UNSYNCED || dir_sync(AT_FDCWD, parent, err);
}

bool file_holds(const char *path, const struct buffer *bytes)
{
    auto_buffer struct buffer held = {0};
    struct error unreadable;
    return file_read(AT_FDCWD, path, bytes->length, &held, &unreadable) && held.length == bytes->length &&
           memcmp(buffer_text(&held), buffer_text(bytes), held.length) == 0;
}

int file_copy_to_new(int from, int dir, const char *name)
{
    auto_fd int copy = file_clone(from, dir, name);
    if (copy >= 0)
        return fd_take(&copy);
    copy = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return copy >= 0 && file_copy_fd(from, copy) ? fd_take(&copy) : -1;
}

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
    auto_fd int to = file_open_unnamed(dir, mode);
    if (to < 0)
        return place_by_name(from, dir, name, mode);
    return file_copy_fd(from, to) && file_sync_data(to) && file_name_unnamed(to, dir, name);
}
