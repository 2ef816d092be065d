/*
 * Locks across processes, as bytes of one file. A path takes its own byte for itself and shares those of the
 * directories above it, so two paths conflict exactly when one is at or below the other.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <stdint.h>

int path_lock_open(const char *file, struct error *err);
/* Absolute paths. They are held until the last copy of the descriptor is closed. */
bool path_lock_take(int fd, const struct strv *paths, struct error *err);
/* Every path at once, unless any is held. */
bool path_lock_try_all(int fd);

/* Marks a transaction as alive while any process has the descriptor, and as owned while this one has. */
bool path_lock_own(int fd, uint64_t id, struct error *err);
/* A script can read the file, and so take a shared lock. Here that shows one which has outlived its jail. */
bool path_lock_is_squatted(int fd, uint64_t id);
/*
 * Takes over a transaction that is not alive. With `wait`, one that is alive but not owned is waited for: its
 * jail is dying, or another process is settling it.
 */
bool path_lock_adopt(int fd, uint64_t id, bool wait, bool *adopted, struct error *err);
