/* `runs find`. */
#pragma once

#include "cli/command.h"
#include "os/user_dirs.h"

/* Gives 0 if some run held the package, 1 if none did, and 3 if none did of those that could be read. */
int runs_find(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err);
