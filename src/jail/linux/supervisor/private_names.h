/*
 * Names that exist only for the script, with their bytes in a private directory.
 *
 * /dev/shm is one, and so is each of the plan's redirects. The others are temporary: names beside a granted
 * file, for programs that write a file by renaming a new one over it, and new names in what a shared
 * directory keeps. The real directory never holds a name that was not granted.
 */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

void private_names_start(struct supervisor *supervisor);
/* Whether this jail may come to have more than /dev/shm, so that stat must be trapped; and whether it has
 * now. */
bool private_names_are_possible(const struct supervisor *supervisor);
bool private_names_are_live(const struct supervisor *supervisor);
/* Whether one of the plan's redirects holds a path. */
bool private_names_is_redirected(const struct supervisor *supervisor, const struct resolved_path *resolved);
/*
 * A directory on the way to a spared path is the real one, and cannot be read. The script opens a stand-in,
 * with its private entries. The first gives the stand-in, if there is one; the second turns that back into
 * the path.
 */
bool private_names_find_stand_in(const struct supervisor *supervisor, const struct resolved_path *dir,
                                 struct resolved_path *stand_in);
bool private_names_from_stand_in(const struct supervisor *supervisor, char path[PATH_MAX]);
/* Whether the kernel may not find a path: it is private, or granted and may have been named from a stand-in.
 */
bool private_names_may_be_missed(const struct supervisor *supervisor, const struct resolved_path *resolved);
/* Has the private directories made. If this fails, so does the call that needs them, with ENOENT. */
void private_names_make_dirs(struct supervisor *supervisor);
/* Makes what backs a path, if that is still to do. */
void private_names_prepare(struct supervisor *supervisor, const char *path);
/* Makes an absent, denied path writable, if it may be a temporary name. */
bool private_names_add(struct supervisor *supervisor, struct resolved_path *resolved, bool is_exclusive);
/* After a call that may have taken a temporary name away, or failed to make it. */
void private_names_review(struct supervisor *supervisor, const struct resolved_path *resolved);
/* Reports each temporary name that was never renamed: it was a write like any other. */
void private_names_finish(struct supervisor *supervisor);
