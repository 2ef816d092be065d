/* `runs list` and `runs show`. */
#pragma once

#include "cli/command.h"
#include "os/user_dirs.h"

bool runs_say_list(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err);
bool runs_say_one(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err);
