/*
 * Unix sockets outside a jail that shares the network. `file` is an O_PATH descriptor of one, so that nothing
 * can take its place once it has been checked.
 */
#pragma once

#include "jail/linux/supervisor/seccomp_notify.h"

/* Puts a stream that is connected to it in place of the call's first argument. Returns 0 or an errno. */
int unix_outside_connect(int file, const struct notification *notification);
/* Whether no process has it any more. One that does notices nothing. */
bool unix_outside_is_stale(int file);
/* Whether any socket of the machine's has an abstract name that starts so. True if that cannot be told. */
bool unix_outside_has_abstract(const char *name);
