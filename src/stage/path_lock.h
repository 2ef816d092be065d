/*
 * Locks between calls, in this process or another, as bytes of one file. A path takes its own byte
 * exclusively and shares those of the directories above it, so two paths conflict exactly when one is at or
 * below the other.
 *
 * A transaction has two more bytes. It is "alive" while its owner or its jail's keeper runs, and "owned"
 * while its owner does.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <stdint.h>

int path_lock_open(const char *file, struct error *err);

/* Told once, from the waiting thread, when a wait for a path has lasted long enough for a person to wonder.
 */
struct path_lock_waiter {
    void (*waiting)(void *context, const char *path);
    void *context;
};

/*
 * Waits for these paths; a relative one counts from the root. They are held until the last copy of the
 * descriptor is closed. `waiter` may be NULL.
 */
bool path_lock_take(int fd, const struct strv *paths, const struct path_lock_waiter *waiter,
                    struct error *err);
/* Takes every path at once, unless any is held. */
bool path_lock_try_all(int fd);

/*
 * Marks a transaction as alive through `fd`, and as owned through `owner_fd`: a second open, which no child
 * is given.
 */
bool path_lock_own(int fd, int owner_fd, uint64_t id, struct error *err);
/*
 * Whether the "alive" byte has a shared lock. Stockade takes none, but a script can read the file and so can
 * take one: it shows a script that has outlived its jail.
 */
bool path_lock_is_held_by_script(int fd, uint64_t id);
/* Takes over a transaction, unless it is alive. Sets errno. */
bool path_lock_try_adopt(int fd, uint64_t id);
/*
 * The same. With `wait`, it waits for a transaction that is alive but not owned: its jail is dying, or
 * another process is recovering it.
 */
bool path_lock_adopt(int fd, uint64_t id, bool wait, bool *adopted, struct error *err);
