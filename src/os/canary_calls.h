/* What the self-test's canary tries that takes a fork, or that each system does in its own way. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

/*
 * Runs `task` in an orphan that has a session of its own and no standard streams. Returns once that exists.
 * Sets errno.
 */
bool canary_calls_detach(void (*task)(void *context), void *context);
/* Appends bytes that hold the variables with which another process started. Sets errno. */
bool canary_calls_read_environment(pid_t pid, struct buffer *bytes);

/* Whether this system has services that are reached by no file or socket, and act for whoever asks. */
extern const bool canary_calls_has_services;
/* Finds any of those that read preferences, start programs or open the keychain, and asks nothing of it. */
bool canary_calls_find_service(void);
/* Copies a file or a whole tree in one call, which opens none of it. Sets errno: ENOTSUP where there is none.
 */
bool canary_calls_clone(const char *from, const char *to);
