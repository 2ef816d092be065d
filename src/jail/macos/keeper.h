/*
 * The keeper is the process that Stockade spawns, as jail_supervisor_role. It is the parent of the
 * supervisor, of the command and of the program that prints the log. It reads nothing of a script's, so it is
 * trusted, and it outlives Stockade to end the tree. On its control channel it sends:
 *
 *     CONTROL_READY     the command is confined; or CONTROL_FAILED, and nothing is left
 *     CONTROL_STOPPED   each time that a command in the foreground stops
 *     CONTROL_EXITED    the tree is dead
 *     CONTROL_READY     so is the supervisor
 *
 * In the foreground it leads the session of the command's terminal, and so its exit may wait until that
 * terminal's output has been read.
 */
#pragma once

#include "jail/launch.h"
#include "jail/macos/proxy_port.h"

enum {
    KEEPER_TO_GROUP = 0x100, /* added to the number of a signal that is for the foreground process group */
    KEEPER_KILL_MS = 30000,
    KEEPER_LOG_MS = 10000,
};

/* What a keeper gets beside the launch. */
struct keeper_setting {
    struct proxy_port port;
    int terminal;            /* or -1 */
    bool skips_log_if_sound; /* if the command exits 0. To read the log takes about a second */
};

bool keeper_send(int control, const struct launch *launch, const struct keeper_setting *setting,
                 struct error *err);
