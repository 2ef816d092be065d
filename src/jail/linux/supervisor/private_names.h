/*
 * Names that exist only for the script, with their bytes in a private directory.
 *
 * /dev/shm is one. The others are temporary names beside a granted file, for programs that write a file by
 * renaming a new one over it: the real directory never holds a name that was not granted.
 */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

void shadow_start(struct broker *broker);
/* Whether this jail may come to have temporary names, so that stat must be trapped. */
bool shadow_is_possible(const struct rules *rules);
/* Makes what backs a path, if that is still to do. */
void shadow_prepare(const struct broker *broker, const char *path);
/* Makes an absent, denied place writable, if it looks like a temporary name for a granted neighbour. */
bool shadow_add(struct broker *broker, struct place *place, bool is_exclusive);
/* After a call that may have taken a temporary name away, or failed to make it. */
void shadow_review(struct broker *broker, const struct place *place);
/* Reports each temporary name that was never renamed: it was a write like any other. */
void shadow_finish(struct broker *broker);
