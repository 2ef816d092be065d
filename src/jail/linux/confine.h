/* The last steps of the process that becomes the command. */
#pragma once

#include "jail/launch.h"
#include "jail/linux/landlock.h"

struct confinement {
    const struct launch *launch;
    const struct landlock *landlock;
    unsigned filter; /* its options */
    int cgroup;      /* the command's cgroup.procs, or -1 */
};

/* Gives up all that the jail forbids, for good, and every descriptor but `kept` and its controlling terminal,
 * which it puts in `terminal`, or else -1. Returns the seccomp listener. */
int confine_self(const struct confinement *confinement, int kept, int *terminal, struct error *err);
