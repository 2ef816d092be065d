/* Reading, writing, copying and renaming single files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>

/*
 * A flag for open(), with O_DIRECTORY: the descriptor only names the directory, for fstat() and the *at()
 * calls. It needs no permission to read.
 */
#ifdef __linux__
#define OPEN_HANDLE O_PATH
#else
#define OPEN_HANDLE O_EXEC
#endif

enum file_rename {
    FILE_REPLACE,    /* as rename() */
    FILE_NO_REPLACE, /* fails with EEXIST if the new name is taken */
    FILE_EXCHANGE,   /* both names exist, and swap in one step */
};

enum file_sync {
    FILE_UNSYNCED,
    FILE_SYNCED, /* the bytes and the name are on the disk when the call returns */
};

/* A lock is what macOS lets an owner add to a mode: an immutable or append-only flag, or an ACL that denies.
 */
enum file_locks {
    FILE_ALL_LOCKS,
    FILE_INNER_LOCKS, /* but for the ACL of the home's usual directories, which only forbids their removal */
};

/* Appends a regular file of at most `limit` bytes. err->code is ENOENT if there is none. */
bool file_read(int dir, const char *path, size_t limit, struct buffer *content, struct error *err);
/* Whether a file can be read, and has just these bytes. */
bool file_holds(const char *path, const struct buffer *bytes);
/* Appends all that a descriptor gives, up to `limit` bytes. Sets errno: EFBIG past the limit. */
bool file_read_fd(int fd, size_t limit, struct buffer *content);
/* Sets errno. */
bool file_write_fd(int fd, const void *bytes, size_t length);
/* Writes beside the path, then renames: a reader sees the old file or the new. The umask applies. */
bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode, enum file_sync sync,
                  struct error *err);

/* The rest set errno. */

/* Puts a file or a directory on the disk, and all that fsync() has sent to that drive before. */
bool file_sync(int fd);
/* Puts a file's bytes and length on the disk. Its times and its name may lag. */
bool file_sync_data(int fd);
/* Puts all of the file's file system on the disk. */
bool file_sync_all(int fd);
/* Copies from the offset of `from` to its end. */
bool file_copy_fd(int from, int to);
/* Copies a whole file to a free name, sharing blocks where it can. Returns the copy, for its attributes. */
int file_copy_to_new(int from, int dir, const char *name);
/* Takes an entry's locks off, and follows no link. False if it had none, or keeps them. errno is kept. */
bool file_unlock(int dir, const char *name, enum file_locks which);
/* As unlinkat(), whatever the locks of the entry and its directory. */
bool file_unlink(int dir, const char *name, int flags);
/* Locks do not stop it. EINVAL if the file system cannot do FILE_NO_REPLACE or FILE_EXCHANGE. */
bool file_rename(int from_dir, const char *from, int to_dir, const char *to, enum file_rename how);
/* Copies `from` to a new, synced file that appears whole or not at all. EEXIST if the name is taken. */
bool file_place(int from, int dir, const char *name, mode_t mode);
/*
 * When a file was created. A link is not followed, and "" is the descriptor's own file. ENOTSUP if the file
 * system does not record it.
 */
bool file_birth_time(int dir, const char *path, struct timespec *time);

static inline bool file_time_is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static inline bool file_same_identity(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
