/*
 * Names that exist only for the script, with their bytes in a private directory.
 *
 * /dev/shm is one. The others are temporary names beside a granted file, for programs that write a file by
 * renaming a new one over it: the real directory never holds a name that was not granted.
 */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

void private_names_start(struct supervisor *supervisor);
/* Whether this jail may come to have temporary names, so that stat must be trapped. */
bool private_names_are_possible(const struct rules *rules);
/* Makes what backs a path, if that is still to do. */
void private_names_prepare(struct supervisor *supervisor, const char *path);
/* Makes an absent, denied path writable, if it looks like a temporary name for a granted neighbour. */
bool private_names_add(struct supervisor *supervisor, struct resolved_path *resolved, bool is_exclusive);
/* After a call that may have taken a temporary name away, or failed to make it. */
void private_names_review(struct supervisor *supervisor, const struct resolved_path *resolved);
/* Reports each temporary name that was never renamed: it was a write like any other. */
void private_names_finish(struct supervisor *supervisor);
