/* What macOS's files in os/ share about descriptors. */
#pragma once

#include <libproc.h>
#include <stddef.h>
#include <sys/types.h>

/* All of a process's, or NULL and none. The caller frees. */
struct proc_fdinfo *descriptors_of(pid_t pid, size_t *count);
/* The descriptors that are open, ended by -1. The caller frees. */
int *descriptors_list(void);
/* As descriptors_open_nameless, made with this mode less the umask. Sets errno. */
int descriptors_open_nameless_as(mode_t mode);
