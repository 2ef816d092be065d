/* What passes between each system's folder and the rest of os/. Nothing else includes this. Failures set
 * errno. */
#pragma once

#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>

/* As sendmsg(), with at most CHANNEL_MOST_FDS descriptors attached to these parts. */
ssize_t channel_send_parts(int channel, struct msghdr parts, const int *fds, size_t fd_count, int flags);

/* file_copy_to_new in one step, where the system has one for this file. Otherwise -1, and nothing is made. */
int file_clone(int from, int dir, const char *name);
/* A new file with no name yet, where the file system has such; and giving it one. */
int file_open_unnamed(int dir, mode_t mode);
bool file_name_unnamed(int fd, int dir, const char *name);
/* Opens a file, a directory or a link itself, for fstat() and file_give. It never opens a device. */
int file_open_entry(int dir, const char *name);
bool file_give(int entry, uid_t user, gid_t group);

/* From now on, interrupt_list_waiting tells every thread of these blocked signals. */
void interrupt_track(const int *numbers, size_t count);
sigset_t interrupt_list_waiting(void);
/* A descriptor that polls readable while one of them waits. */
int interrupt_watch(const int *numbers, size_t count);

/* A descriptor that polls readable once the process has ended. */
int process_watch_end(pid_t pid);
/* This process, which has one thread, is to get SIGTERM when its parent ends. */
bool process_end_with_parent(void);

/* A path by which to execute the running program. The caller frees. */
char *spawn_own_program(void);
void spawn_set_name(const char *name);
/* After the other actions: leaves the child no descriptor from `first` up. */
void spawn_close_from(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes, int first);
/* The same for those that this process has opened, as opposed to those that it was started with. */
void spawn_close_ours(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes);
