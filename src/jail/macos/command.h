/* The keeper's child that becomes the command. */
#pragma once

#include "jail/launch.h"

/*
 * It enters its profile, and runs nothing until this has found it by its tag, as tree_end will have to. It
 * leads a process group: in the foreground, the one in front of `terminal`, unless that is -1. Returns its
 * id, or -1.
 */
pid_t command_start(const struct launch *launch, uint16_t proxy_port, int terminal, struct error *err);
