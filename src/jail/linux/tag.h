/*
 * Finding a jail's processes. Each carries the call's id as a tag in its RLIMIT_LOCKS: Linux ignores that
 * limit, a child inherits it, its owner's other processes can read it, and the filter refuses to change it.
 * By that, os/jailed.h also tells a process that it is in a jail.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct tag_census {
    size_t processes, threads;
};

/* Sets errno. */
bool tag_take(uint64_t tag);
bool tag_is_on(uint64_t tag, pid_t pid);
bool tag_is_in_group(uint64_t tag, pid_t group);
/* Calls `visit` for each process, until that returns false. Returns whether it never did. */
bool tag_each(uint64_t tag, bool (*visit)(void *context, pid_t pid), void *context);
struct tag_census tag_count(uint64_t tag);
/* One pass over all processes. Returns how many it found alive. */
size_t tag_kill(uint64_t tag, int signal_number);
/* For a subreaper: kills until it has no child left. */
void tag_reap(uint64_t tag);
