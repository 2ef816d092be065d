/* What each back end does in the process that is about to become the command. Failures set errno. */
#pragma once

#include "jail/launch.h"

/* Lowers both values of a resource's limit. */
bool child_lower_limit(int resource, uint64_t most);
/* Each process may have the plan's processors for all of its time. */
bool child_limit_processor_time(const struct jail_limits *limits);
bool child_set_streams(const struct launch *launch);
/* In the foreground, what Stockade's caller ignored stays ignored. */
void child_reset_signals(const struct launch *launch);
/* Blocks the signals that the command is to start with blocked, and no others. */
void child_set_signal_mask(const struct launch *launch);
/* A command that cannot be executed says so on its standard error, and exits as it would from a shell. */
_Noreturn void child_execute(const struct launch *launch);
