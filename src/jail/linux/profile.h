/* The base profile: what every jail has of the system, whatever its plan. */
#pragma once

#include "jail/plan.h"

/* The address that the jail's resolv.conf names. */
#define PROFILE_RESOLVER "127.0.0.53"
#define PROFILE_CGROUPS "/sys/fs/cgroup"

void profile_add_rules(struct jail_plan *plan);
/* Whether the profile has a rule to read this path. */
bool profile_grants(const char *path);
bool profile_is_device(const char *path);
/* Whether programs look for this path as a matter of routine, and do as well without it. */
bool profile_is_routine(const char *path, enum jail_action action);
/* Whether a jail that shares the network may connect to this unix socket with no grant. */
bool profile_is_name_service(const char *path);
/* Whether Python would cache an installed module here, as it tries to where none came compiled. */
bool profile_is_bytecode(const char *path);
/* Whether a routine file holds settings. It reads as empty: a program that has seen it must be able to open
 * it.
 */
bool profile_is_blank(const char *path);
/* Whether the supervisor serves this file of /proc or of the cgroups, which is about no process. */
bool profile_serves_of_kernel(const char *path);
/* The same for a name in the directory of one of the jail's processes or threads. */
bool profile_serves_of_process(const char *name);
/* Whether programs open that name just to learn which processes there are. */
bool profile_lists_process_by(const char *name);
