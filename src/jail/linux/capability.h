/* Capabilities, which a script never has. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For good, across exec, and as root too, given no_new_privs. Sets errno. */
bool capability_drop_all(void);
/* Sets the effective ones, and gives those that were. Sets errno. */
bool capability_swap_effective(uint64_t *effective);

/* Those of this process's effective ones by which root writes and changes other users' files. */
uint64_t capability_over_files(void);
/* Joins the groups that let a process with no capability pass through to a directory, if it may. */
void capability_join_groups(const char *dir);
