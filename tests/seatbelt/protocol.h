/*
 * Between the simulated kernel and the programs that run on it. A request is the words below, each ended by a
 * NUL, on a connection of its own. The reply is "+" and the answer, or "-" and what is wrong.
 *
 *     load TEXT NAME VALUE...   compiles a profile, and gives its label
 *     enforce LABEL FD          serves the caller's seccomp listener under that profile
 *     permits LABEL SERVICE     "-" if the profile denies that Mach service
 *     log SECONDS TEXT          the recent denials that hold the text, a line of JSON each
 */
#pragma once

#include "base/strv.h"

#include <stdint.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Abstract, so each network namespace has a kernel of its own. */
static const struct sockaddr_un protocol_address = {AF_UNIX, "\0stockade-simulated-seatbelt"};

/* A confined process has its profile's label as this limit: it is inherited, and binds no ordinary process.
 */
#define LABEL_RESOURCE RLIMIT_RTTIME

/* 0 if the process has none, or is gone. */
uint64_t protocol_read_label(pid_t pid);
/* A process's or a thread's line of /proc/PID/status, such as "Tgid"; or NULL. The caller frees. */
char *protocol_read_status(pid_t pid, const char *field);
/* The first number of that line, or 0. */
uint64_t protocol_read_number(pid_t pid, const char *field);
