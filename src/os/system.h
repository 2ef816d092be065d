/* Facts about this machine and this process. All are safe in threads. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* No umask has this value. */
#define SYSTEM_UMASK_UNKNOWN ((mode_t)07777)

/* How many processors this process may use; at least 1. */
size_t system_processors(void);
/* A line that lists the processor's instruction sets, or NULL if unknown. The caller frees. */
char *system_processor_features(void);
/* Differs after each start of the machine; "" if unknown. The caller frees. */
char *system_boot_id(void);
const char *system_libc_version(void);
/* The process's umask, or SYSTEM_UMASK_UNKNOWN. umask() cannot read the mask without changing it. */
mode_t system_umask(void);

/* The running program's path with links resolved, which the caller frees; or NULL. Sets errno. */
char *system_program_path(void);
/* Opens the running program's file for reading, even if it has been replaced since; macOS then fails. Sets
 * errno. */
int system_program_open(void);
