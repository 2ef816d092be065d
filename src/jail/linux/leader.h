/*
 * A command in the foreground has a parent inside the jail, which leads its session and does a shell's part.
 * Without one the command's process group would be an orphan, which Ctrl-Z does not stop. The leader is as
 * confined as the command, and is trusted with nothing: it passes signals on, and stops and ends as the
 * command does.
 *
 * A service manager or a task runner signals every process of a tree. So a signal that the leader is sent
 * itself, at about the time of a request, has reached the command too, and is not passed on.
 */
#pragma once

#include "jail/launch.h"

/* Added to a signal's number. */
enum {
    LEADER_TO_GROUP = 0x100, /* it is for the foreground process group, and not for the command alone */
    LEADER_AT_ONCE = 0x200,  /* it is from the user's terminal, which cannot have sent it to the jail too */
};

/* In the confined process, with all signals blocked. `terminal` controls its session, or is -1. */
_Noreturn void leader_run(const struct launch *launch, int terminal);
/* For the keeper. */
void leader_ask_to_signal(pid_t leader, unsigned request);
