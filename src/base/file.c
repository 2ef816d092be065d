#include "base/file.h"

#include "base/dir.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"

#include <stdio.h>
#include <sys/sendfile.h>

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

bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode, enum file_sync sync,
                  struct error *err)
{
    auto_free char *token = hash_random_hex(6);
    auto_free char *temporary = str_format("%s.%s.tmp", path, token);
    auto_fd int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return error_errno(err, "write %s", path);
    if (!file_write_fd(fd, bytes, length) || (sync == FILE_SYNCED && fdatasync(fd) < 0) ||
        rename(temporary, path) < 0) {
        error_errno(err, "write %s", path);
        unlink(temporary);
        return false;
    }
    auto_free char *parent = path_parent(path);
    return sync == FILE_UNSYNCED || dir_sync(AT_FDCWD, parent, err);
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
