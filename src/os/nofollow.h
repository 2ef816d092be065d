/* One entry, named by an absolute path. A script may have had its hands on the path: no link is followed. */
#pragma once

#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>

/* These set errno. */
int spot_open(const char *path, int flags);
int spot_open_parent(const char *path);
bool spot_stat(const char *path, struct stat *status);
/* A link's target, which the caller frees, or NULL. */
char *spot_read_link(int dir, const char *name);

/* Whether an errno of the above means that there is no such entry. */
bool spot_missing(int code);
/* `status->st_mode` is 0 if there is no such entry. False means that nobody can tell. */
bool spot_look(const char *path, struct stat *status, struct error *err);

/* Tells a directory from one that takes its name, and perhaps its inode number, later. "" if it is gone. */
struct spot_identity {
    char text[64];
};
struct spot_identity spot_identify(const char *path);

/* A directory that is open for changes to its entries, whatever its mode. That is put back at the end. */
struct spot_parent {
    int fd;
    mode_t mode; /* to put back, or 0 */
};

#define auto_spot_parent __attribute__((cleanup(spot_parent_leave)))

/* `fd` is -1, with errno set, on failure. */
struct spot_parent spot_parent_enter(const char *path);
void spot_parent_leave(struct spot_parent *parent);

/* Makes the missing directories above a path. */
bool spot_make_parents(const char *path, struct error *err);
/* Removes a file or a tree. What is already gone is no failure. */
bool spot_remove(const char *path, struct error *err);
/* renameat2. Sets errno. */
bool spot_rename(const char *from, const char *to, unsigned flags);
/* Syncs a file or a directory. Other types, and what is gone, need none. */
bool spot_sync(const char *path, struct error *err);
