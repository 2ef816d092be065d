/* The watchdog runs jail_command.if_killed, if Stockade dies before it has sent a word down the lifeline. */
#pragma once

#include "jail/linux/launch.h"

/* Before the supervisor gives anything up. It does nothing for a launch with no such command. */
bool watchdog_start(const struct launch *launch, struct error *err);
