/*
 * Advisory locks on single bytes of a file. A lock belongs to the open file description, not to the process:
 * two opens of one file conflict even within a process, and a lock lasts until the last copy of its
 * descriptor is closed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum byte_lock {
    BYTE_UNLOCKED,
    BYTE_SHARED,
    BYTE_EXCLUSIVE,
};

/* Never waits. Sets errno: EAGAIN if another description holds a lock that conflicts. */
bool byte_lock_try(int fd, int64_t offset, enum byte_lock lock);
/* The lock that another description holds on the byte. BYTE_UNLOCKED also if the question fails. */
enum byte_lock byte_lock_query(int fd, int64_t offset);
