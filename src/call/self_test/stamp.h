/* Remembers that the self-test has passed, in the state directory, which every jail is forbidden. */
#pragma once

#include "base/hash.h"
#include "jail/host.h"
#include "os/user_dirs.h"

/* It changes with the system, at each boot, and with the program's file, the user, the tier and the
 * abilities. */
struct hash stamp_key(const struct jail_host *host);
bool stamp_is_set(const struct user_dirs *user_dirs, const struct hash *key);
/* If this fails, the self-test only runs again. */
void stamp_set(const struct user_dirs *user_dirs, const struct hash *key);
/* Forgets every pass. */
void stamp_clear(const struct user_dirs *user_dirs);
