/*
 * The keeper stands between the supervisor and the command:
 *
 *     supervisor -> keeper (a subreaper; process 1 in the full tier) -> command (confined)
 *
 * It kills the whole tree when the command ends, when the supervisor asks, or when the supervisor dies. If
 * the keeper dies instead, the supervisor kills the tree.
 */
#pragma once

#include "jail/linux/confine.h"

/* Start it as {.control = -1}. */
struct keeper {
    pid_t pid;
    int control; /* readable when the tree is dead, or the keeper is */
};

/* Returns the seccomp listener, once the command is confined and about to be executed. */
int keeper_start(struct keeper *keeper, const struct confinement *confinement, struct strv *layers,
                 struct error *err);
/* Has the tree killed and waits for the keeper. Returns the command's status, as a shell gives it. */
int keeper_finish(struct keeper *keeper, int64_t deadline_ms);
