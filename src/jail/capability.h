/* Capabilities, which neither a script nor a supervisor that acts for one may use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For good, across exec, and as root too, given no_new_privs. Sets errno. */
bool capability_drop_all(void);
/* Sets the effective ones, and gives those that were. Sets errno. */
bool capability_swap_effective(uint64_t *effective);
