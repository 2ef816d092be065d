/*
 * The watchdog outlives a Stockade that is killed, ends the calls that were under way, and rolls their stages
 * back at once. An invocation that builds a project has one. It hears only from Stockade.
 */
#pragma once

#include "base/error.h"
#include "os/spawn.h"
#include "os/user_dirs.h"

#include <stdint.h>

/* {0} is none. */
struct watchdog {
    pid_t pid;
    int channel;
};

bool watchdog_start(struct watchdog *watchdog, const char *project, const struct user_dirs *user_dirs,
                    struct error *err);
void watchdog_stop(struct watchdog *watchdog);

/* Around a call, by its jail's id. If the watchdog is gone, the next run in the project does its work. */
void watchdog_add(const struct watchdog *watchdog, uint64_t id);
void watchdog_remove(const struct watchdog *watchdog, uint64_t id);

extern const struct spawn_role watchdog_role;
