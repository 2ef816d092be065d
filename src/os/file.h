/* Whole files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>

enum file_sync {
    FILE_UNSYNCED,
    FILE_SYNCED, /* the bytes and the name are on the disk when the call returns */
};

/* Appends a regular file of at most `limit` bytes. err->code is ENOENT if there is none. */
bool file_read(int dir, const char *path, size_t limit, struct buffer *content, struct error *err);
/* Appends all that a descriptor gives, up to `limit` bytes. Sets errno: EFBIG past the limit. */
bool file_read_fd(int fd, size_t limit, struct buffer *content);
/* Sets errno. */
bool file_write_fd(int fd, const void *bytes, size_t length);
/* Writes beside the path, then renames: a reader sees the old file or the new. The umask applies. */
bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode, enum file_sync sync,
                  struct error *err);
/* Copies from one descriptor's offset to its end. Sets errno. */
bool file_copy_fd(int from, int to);

static inline bool file_same_identity(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
