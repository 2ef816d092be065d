/*
 * Every path that a command asked about, for a plan that is `traced`. The kernel reads a path again after the
 * supervisor has, so a command that wants to can show one path and use another.
 */
#pragma once

#include "jail/linux/supervisor/supervisor.h"

/* `path` is canonical. `opened` means that it was there, and that more than its name may have been used. */
void trace_note(struct supervisor *supervisor, const char *path, bool opened);
