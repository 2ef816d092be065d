/*
 * Starting this same program again, in a role. The new process has none of this one's memory, none of its
 * descriptors but one channel, and of its variables only those that the C library needs.
 */
#pragma once

#include "base/strv.h"

#include <spawn.h>
#include <sys/types.h>

/* The channel's number in the new process. */
enum {
    SPAWN_CHANNEL = 3
};

/* Follows the news that a new process has ended early. */
#define SPAWN_ADVICE                                                                                         \
    "If Stockade was started through a loader such as ld.so, start it directly: it runs its own file again"

/* A program's main looks for its own name, argv[0], among the roles. */
struct spawn_role {
    const char *name;
    int (*main)(char *const *argv);
};

/*
 * argv[0] is a role's name. The new process stays in this process group, with the signals that would end it
 * blocked. Returns its id, and this end of the channel; or -1 with errno.
 */
pid_t spawn_self(const struct strv *argv, int *channel);
/* Closes the channel, at which a role ends, and waits for that. It does nothing for an id below 1. */
void spawn_end(pid_t pid, int channel);
/* For the new process: takes the role's name, and returns its exit code. */
int spawn_take_role(const struct spawn_role *role, char *const *argv);
/* Adds the shared libraries that a new process will have to load. */
void spawn_list_libraries(struct strv *paths);

/*
 * posix_spawn, one thread at a time. Until its exec a child shares every descriptor, and a file that another
 * thread has just written cannot be executed while one of those is open. It adds to the actions
 * and attributes, so that the child keeps no descriptor that Stockade has opened.
 */
int spawn_program(pid_t *pid, const char *path, posix_spawn_file_actions_t *actions,
                  posix_spawnattr_t *attributes, char *const *argv, char *const *env);
/* Returns once no child that another thread was starting still shares a descriptor. */
void spawn_wait_for_others(void);
