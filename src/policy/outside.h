/*
 * Absolute paths in a grant: those outside the project, its repository and the home. Where a parameter is
 * called `real`, its links are resolved.
 */
#pragma once

#include "policy/anchor.h"
#include "policy/sensitive.h"

/* Whether a grant's path is absolute. "/" is not meant, since it stands for a whole scope. */
bool outside_is_named(const char *granted);
/* Why such a path gives nothing in this project, as a clause; or NULL. */
const char *outside_why_void(const struct anchors *anchors, const char *real);
/* Whether this user, with no jail, could write the file, or make it. */
bool outside_user_may_write(const char *real);
/*
 * Whether a directory is common ground: it holds the project, the home, Stockade's own files, or everybody's
 * temporary ones. It cannot be staged, and is no prefix.
 */
bool outside_is_common(const struct anchors *anchors, const char *real);

/*
 * Adds what a grant of a directory leaves out, of what is below it now. With SENSITIVE_SECRET: the project,
 * its repository, the home and the well-known secrets. With SENSITIVE_CODE: what may only not be written.
 */
void outside_list_withheld(const struct anchors *anchors, const char *real, enum sensitivity kind,
                           struct strv *paths);
/* Whether a path is, or lies in, a well-known place of that kind. */
bool outside_is_sensitive(const struct anchors *anchors, const char *real, enum sensitivity kind);

/* Adds a sentence for each way in which a granted path gives less, or more, than its name says. */
void outside_describe(const struct anchors *anchors, const char *granted, bool write, const char *label,
                      struct strv *notices);
