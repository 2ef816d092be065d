/* The last steps of the process that becomes the command. */
#pragma once

#include "jail/jail.h"
#include "jail/linux/landlock.h"
#include "jail/streams.h"

struct confinement {
    const struct jail_command *command;
    const struct jail_limits *limits;
    const struct rules *rules;
    struct landlock *landlock;
    unsigned filter_options;
    struct streams *streams;
    int cgroup; /* its cgroup.procs, or -1 */
};

/* Gives up all that the jail forbids, for good. Returns the seccomp listener. */
int confine_self(const struct confinement *confinement, struct error *err);
/* A command that cannot be executed says so on its standard error, and exits as it would from a shell. */
void confine_execute(const struct jail_command *command) __attribute__((noreturn));
