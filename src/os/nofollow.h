/*
 * One entry, named by an absolute path. No link is followed, since a script may have changed any part of the
 * path.
 */
#pragma once

#include "os/disk_path.h"
#include "os/file.h"

/* These set errno. */
int nofollow_open_parent(const char *path);
bool nofollow_stat(const char *path, struct stat *status);
/* Whether the entry exists, and neither it nor anything above it is a link: ELOOP if one is. */
bool nofollow_reaches(const char *path);
/* A link's target, which the caller frees, or NULL. */
char *nofollow_read_link(int dir, const char *name);
/* The same for an absolute path. */
char *nofollow_link_target(const char *path);

/* Whether an errno from these means that there is no such entry. */
bool nofollow_missing(int code);
/* `status->st_mode` is 0 if there is no such entry. Fails only if the entry's existence is unknown. */
bool nofollow_stat_or_absent(const char *path, struct stat *status, struct error *err);

/*
 * Tells a directory from a later one with the same name, and perhaps the same inode. "", with errno set, if
 * it cannot be opened.
 */
struct nofollow_identity {
    char text[64];
};
struct nofollow_identity nofollow_identify(const char *path);
struct nofollow_identity nofollow_identify_file(const char *path);
/*
 * The same for an identity that is to be kept. On overlayfs, a directory of a lower layer gets a new one at
 * its first change, so this makes that change now, if it may.
 */
struct nofollow_identity nofollow_identify_for_good(const char *path);

/* A path's parent directory, made writable for its owner until the end of the scope. */
struct nofollow_parent {
    int fd;
    mode_t mode; /* to put back, or 0 */
};

#define auto_nofollow_parent __attribute__((cleanup(nofollow_parent_leave)))

/* `fd` is -1, with errno set, on failure. */
struct nofollow_parent nofollow_parent_enter(const char *path);
void nofollow_parent_leave(struct nofollow_parent *parent);

/* Makes the missing directories above a path. */
bool nofollow_make_parents(const char *path, struct error *err);
/* Removes a file or a tree. What is already gone is no failure. */
bool nofollow_remove(const char *path, struct error *err);
/* Sets errno. */
bool nofollow_rename(const char *from, const char *to, enum file_rename how);
/* Syncs a file or a directory. Succeeds at once for other types, and for what is gone. */
bool nofollow_sync(const char *path, struct error *err);
