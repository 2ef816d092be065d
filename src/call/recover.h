/* Clearing up after a Stockade process that was killed. */
#pragma once

#include "base/json.h"
#include "os/user_dirs.h"

#include <stdint.h>

/*
 * Before a project's tree is read or changed: ends what crashed runs left alive, and finishes or rolls back
 * their stages. Returns {"recovered": as in stage_recovery, "unresolved": [{"id", "calls": [labels]}]}, which
 * tells of each crash once. Cheap if there was none.
 */
json_t *call_recover(const char *project, const struct user_dirs *user_dirs, struct error *err);

/* A stage_reaper. */
void recover_reap(uint64_t id, void *context);
