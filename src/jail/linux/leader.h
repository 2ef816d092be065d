/*
 * A command in the foreground has a parent inside the jail, which leads its session and does a shell's part.
 * Without one the command's process group would be an orphan, which Ctrl-Z does not stop. The leader is as
 * confined as the command, and is trusted with nothing: it passes signals on, and stops and ends as the
 * command does.
 */
#pragma once

#include "jail/linux/launch.h"

/* Added to a signal's number: it is for the foreground process group, and not for the command alone. */
enum {
    LEADER_TO_GROUP = 0x100
};

/* In the confined process, with all signals blocked. `terminal` controls its session, or is -1. */
_Noreturn void leader_run(const struct launch *launch, int terminal);
/* For the keeper. */
void leader_ask_to_signal(pid_t leader, unsigned request);
