/* What macOS's files in os/ share about descriptors. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* The descriptors that are open, ended by -1. The caller frees. */
int *descriptors_list(void);
/* As descriptors_open_nameless, made with this mode less the umask. Sets errno. */
int descriptors_open_nameless_as(mode_t mode);
