/* Paths as strings. Whatever returns `char *` returns memory that the caller frees. */
#pragma once

#include "base/strv.h"

#include <stdbool.h>

/* DIR/NAME; NAME alone if it is absolute, and DIR alone if NAME is empty. */
char *path_join(const char *dir, const char *name) __attribute__((returns_nonnull));
/* "/a/b" gives "/a", "/a" gives "/", and "a" gives ".". */
char *path_parent(const char *path) __attribute__((returns_nonnull));
/* Adds the directories above a clean, absolute path, from the outermost. "/" is not among them. */
void path_list_parents(const char *path, struct strv *parents);
/* The last component. The path has no trailing slash. */
const char *path_name(const char *path) __attribute__((returns_nonnull));
/* Drops ".", "..", and repeated and trailing slashes, in place, without looking at the disk. */
void path_clean(char *path);
/* The rest of a clean `path` below a clean `dir`: "" for the directory itself, NULL if it is elsewhere. */
const char *path_below(const char *path, const char *dir);
/* The way from one clean, absolute path to another, with ".." for each step up. */
char *path_relative(const char *from, const char *to) __attribute__((returns_nonnull));
/* Whether it is relative, not empty, and has no ".." component. */
bool path_stays_inside(const char *path);
