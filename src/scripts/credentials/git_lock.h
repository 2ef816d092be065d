/* Replacing one of git's files as git does: FILE.lock is created, filled, and renamed over it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Start from {0}. */
struct git_lock {
    char *target; /* the file, with links resolved */
    char *path;   /* the lock file while it is held, else NULL */
    int fd;
};

#define auto_git_lock AUTO(git_lock_release)

/* Waits about a second for another's lock. */
bool git_lock_take(struct git_lock *lock, const char *path, struct error *err);
/* The file keeps its mode, and its owner and group as far as this user may give them. */
bool git_lock_commit(struct git_lock *lock, const struct buffer *text, struct error *err);
void git_lock_release(struct git_lock *lock);
