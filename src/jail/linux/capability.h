/* Capabilities, which a script never has. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Drops all others for good: across exec too, and as root, given no_new_privs. Sets errno. */
bool capability_keep_only(uint32_t kept);
/* Those of this process's effective ones by which root writes and changes other users' files. */
uint32_t capability_over_files(void);
/* Joins the groups that let a process with no capability pass through to a directory, if it may. */
void capability_join_groups(const char *dir);
