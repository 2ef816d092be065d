#include "os/dir.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/primitives.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int dir_open(int dir, const char *name)
{
    return openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool dir_list(int dir, const char *path, struct strv *names, struct error *err)
{
    auto_fd int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    if (!stream)
        return error_errno(err, "list %s", path);
    fd_take(&fd);
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            strv_add(names, entry->d_name);
    const bool listed = errno == 0 || error_errno(err, "list %s", path);
    closedir(stream);
    strv_sort_unique(names);
    return listed;
}

static struct strv *list_for(const struct dir_types *names, mode_t mode)
{
    return S_ISLNK(mode) ? names->links : S_ISREG(mode) ? names->files : S_ISDIR(mode) ? names->dirs : NULL;
}

bool dir_list_types(const char *path, const struct dir_types *names)
{
    DIR *stream = opendir(path);
    if (!stream)
        return false;
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));) {
        struct stat status = {.st_mode = DTTOIF(entry->d_type)};
        if (entry->d_type == DT_UNKNOWN)
            fstatat(dirfd(stream), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
        struct strv *list = list_for(names, status.st_mode);
        if (list && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            strv_add(list, entry->d_name);
    }
    const int cause = errno;
    closedir(stream);
    struct strv *const lists[] = {names->links, names->files, names->dirs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i])
            strv_sort_unique(lists[i]);
    errno = cause;
    return !cause;
}

bool dir_make_all(const char *path, mode_t mode, struct error *err)
{
    if (mkdir(path, mode) == 0)
        return true;
    auto_free char *parent = path_parent(path);
    if (errno == ENOENT && strcmp(parent, path) != 0) {
        if (!dir_make_all(parent, mode, err))
            return false;
        if (mkdir(path, mode) == 0)
            return true;
    }
    const int cause = errno;
    return path_is_directory(path) || error_of(err, ERROR_FAILED, cause, "make the directory %s", path);
}

char *dir_make_temporary(const char *parent, const char *prefix, struct error *err)
{
    auto_free char *path = str_format("%s/%sXXXXXX", parent, prefix);
    if (mkdtemp(path))
        return TAKE(path);
    error_errno(err, "make a directory in %s", parent);
    return NULL;
}

bool dir_sync(int dir, const char *path, struct error *err)
{
    auto_fd int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && file_sync(fd)) || error_errno(err, "sync %s", path);
}

/*
 * Opens a directory that is about to be emptied, whatever its mode. If a chmod fails, the removal reports it.
 */
static int open_to_empty(int dir, const char *name)
{
    int fd = dir_open(dir, name);
    if (fd < 0 && errno == EACCES && fchmodat(dir, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
        fd = dir_open(dir, name);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && (status.st_mode & 0700) != 0700)
        fchmod(fd, 0700);
    return fd;
}

/* After a failed unlink. macOS says EPERM for a directory, and for a lock, which can hide the type too. */
static bool was_directory(int dir, const char *name)
{
    struct stat status;
    if (errno == EISDIR)
        return true;
    if (errno != EPERM)
        return false;
    file_unlock(dir, name, FILE_ALL_LOCKS);
    const bool is_directory =
        fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
    errno = EPERM;
    return is_directory;
}

/* A directory at the depth limit moves up into `top`, which is emptied again until nothing has moved. */
static bool remove_entry(int dir, const char *name, int top, int depth, bool *moved, struct error *err)
{
    if (unlinkat(dir, name, 0) == 0 || errno == ENOENT)
        return true;
    if (!was_directory(dir, name))
        return ((errno == EPERM || errno == EACCES) && file_unlink(dir, name, 0)) ||
               error_errno(err, "remove %s", name);
    auto_fd int fd = open_to_empty(dir, name);
    if (fd < 0)
        return error_errno(err, "remove %s", name);
    if (depth > DIR_MOST_DEPTH) {
        auto_free char *fresh = hash_random_hex(8);
        *moved = true;
        return file_rename(dir, name, top, fresh, FILE_REPLACE) || error_errno(err, "remove %s", name);
    }
    do {
        auto_strv struct strv names = {0};
        if (depth == 0)
            *moved = false;
        if (!dir_list(fd, ".", &names, err))
            return false;
        strv_foreach (child, &names)
            if (!remove_entry(fd, child, depth ? top : fd, depth + 1, moved, err))
                return false;
    } while (depth == 0 && *moved);
    return file_unlink(dir, name, AT_REMOVEDIR) || errno == ENOENT || error_errno(err, "remove %s", name);
}

bool dir_remove(int dir, const char *name, struct error *err)
{
    bool moved = false;
    return remove_entry(dir, name, -1, 0, &moved, err);
}

static void give_entry(int dir, const char *name, uid_t user, gid_t group, int depth)
{
    auto_fd int fd = file_open_entry(dir, name);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return;
    auto_strv struct strv names = {0};
    struct error ignored; /* what cannot be listed keeps its owner */
    if (S_ISDIR(status.st_mode) && depth < DIR_MOST_DEPTH)
        dir_list(fd, ".", &names, &ignored);
    strv_foreach (child, &names)
        give_entry(fd, child, user, group, depth + 1);
    if (status.st_uid == geteuid() && (S_ISDIR(status.st_mode) || status.st_nlink == 1))
        file_give(fd, user, group);
}

void dir_give(int dir, const char *name, uid_t user, gid_t group)
{
    give_entry(dir, name, user, group, 0);
}
