/*
 * Directories that a tool insists on making outside all that a call may write. The call alone sees them, and
 * they are discarded with it. In a jail that cannot redirect they are the real ones, which the call has to
 * stage as STAGE_SCRATCH, and `private` is NULL.
 */
#pragma once

#include "call/call.h"

/* Redirects each of the call's to a new name in `private`, which a WRITE rule covers. */
void scratch_dirs_redirect(struct jail_plan *plan, const struct call *call, const char *private);
/* Once the real ones are locked: lists those with no stray, and keeps each from becoming a package. */
void scratch_dirs_find_vacant(struct jail_plan *plan, const struct call *call, struct strv *vacant);
/* Adds the real path of the first file that the call does not expect in each of `dirs`: all, or the vacant.
 */
void scratch_dirs_list_strays(const struct call *call, const struct strv *dirs, const char *private,
                              struct strv *paths);
/* The first such file at or below a path, relative to that; or NULL. The caller frees. */
char *scratch_dirs_find_stray(const struct call *call, const char *path);
