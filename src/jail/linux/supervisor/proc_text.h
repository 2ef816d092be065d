/*
 * The text of a process's files in /proc. The supervisor reads the machine's /proc, and a jail with a pid
 * namespace knows its processes by other numbers.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

/* The last number of a line of a `status` file, such as "Tgid"; -1 if there is none. */
long proc_status_field(const char *status, const char *field, int base);
/* The number that a process or thread has in its own pid namespace; 0 if it is gone. */
pid_t proc_inner_id(pid_t id);
/* Whether a file of that name holds ids. */
bool proc_text_has_ids(const char *name);
/* Adds the text of that file in a process's or thread's directory, with the inner ids. Sets errno. */
bool proc_text_renumber(int dir, const char *name, struct buffer *out);
