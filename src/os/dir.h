/* Directories and whole trees. Nothing here follows a symbolic link inside a tree. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <fcntl.h>
#include <sys/types.h>

/* The deepest tree that is copied or walked. Removal has no limit. */
enum {
    DIR_MOST_DEPTH = 128
};

/* Opens a directory for listing, unless the last component is a link. Sets errno. */
int dir_open(int dir, const char *name);
/* Adds the names in a directory, less "." and "..", sorted. */
bool dir_list(int dir, const char *path, struct strv *names, struct error *err);

/* Any may be NULL. */
struct dir_types {
    struct strv *links, *files, *dirs;
};

/* Adds the names of a directory's links, regular files and directories, sorted. Sets errno. */
bool dir_list_types(const char *path, const struct dir_types *names);
/* mkdir -p */
bool dir_make_all(const char *path, mode_t mode, struct error *err);
/* A new directory of mode 0700, PARENT/PREFIXxxxxxx. The caller frees the path. */
char *dir_make_temporary(const char *parent, const char *prefix, struct error *err);
bool dir_sync(int dir, const char *path, struct error *err);

/* Removes a file or a tree, whatever its modes, locks and depth. What is already gone is no failure. */
bool dir_remove(int dir, const char *name, struct error *err);
/*
 * Gives this user's entries of a tree to another user, and skips any that fail. Hard-linked files keep their
 * owner.
 */
void dir_give(int dir, const char *name, uid_t user, gid_t group);
