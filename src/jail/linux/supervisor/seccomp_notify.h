/*
 * A trapped system call, while its thread waits for the supervisor's answer. The thread's memory is hostile
 * and may change at any time: copy an argument once, then check and use only the copy.
 *
 * A thread can die, and its id pass to another process. So whatever here reads by that id asks the kernel
 * afterwards whether the thread still waits, and fails with ESRCH if not, as seccomp_unotify(2) requires.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>

/* It may be copied and answered later. */
struct notification {
    int listener;
    uint64_t id;
    pid_t thread;
    int call; /* SYS_... */
    uint64_t args[6];
};

/* Makes a trapped call several times cheaper, where the kernel can. */
void notification_wake_on_same_cpu(int listener);
/* False if there is none after all: its thread has died. */
bool notification_receive(int listener, struct notification *notification);
/* Whether the thread still waits, so that its id has not passed to another. Ask after reading, then act. */
bool notification_is_live(const struct notification *notification);

/* These set errno, to what the call itself would give for such an argument. */
bool notification_read(const struct notification *notification, uint64_t address, void *bytes, size_t length);
bool notification_read_string(const struct notification *notification, uint64_t address, char *text,
                              size_t size);
bool notification_write(const struct notification *notification, uint64_t address, const void *bytes,
                        size_t length);
/* Writes a value and its length, as getsockname and getsockopt do. Returns 0 or an errno. */
int notification_write_sized(const struct notification *notification, int argument, const void *value,
                             socklen_t length);

/* The O_ flags of one of the thread's descriptors, or 0. */
int notification_fd_flags(const struct notification *notification, int fd);
/* The mode that the kernel would give a new file or directory, less any set-id bit. */
mode_t notification_new_mode(const struct notification *notification, uint64_t mode);
/* An O_PATH descriptor for what the thread's descriptor refers to; AT_FDCWD is its directory. Sets errno. */
int notification_pin(const struct notification *notification, int fd);
/* The last number of a line of the thread's /proc status, such as "Tgid"; -1 if it cannot be read. */
long notification_status(const struct notification *notification, const char *field, int base);
/*
 * The errno with which a wait should end since a signal has come, or 0. Once we have a call, the kernel
 * interrupts it only for a signal that kills.
 */
int notification_interruption(const struct notification *notification);
/* Whether the thread goes by that name, or NAME-HELPER as git's helpers do. It may have chosen it. */
bool notification_is_from(const struct notification *notification, const char *name);

/* Each notification gets one of these. A negative `result` is an errno. */
void notification_answer(const struct notification *notification, int64_t result);
/* Lets the kernel make the call, with whatever the arguments are by then: never a way to enforce anything. */
void notification_continue(const struct notification *notification);
/* Gives the thread a duplicate of `fd` as the call's result. */
void notification_answer_fd(const struct notification *notification, int fd, bool close_on_exec);

/* Gives the thread a duplicate, as number `at` or, for -1, the lowest free one. Returns that; sets errno. */
int notification_add_fd(const struct notification *notification, int fd, int at, bool close_on_exec);
