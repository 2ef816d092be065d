/* Whether this process is itself in one of Stockade's jails. */
#pragma once

#include <stdbool.h>

/* Only the kernel's word counts: no variable, file or limit that a parent can set makes it true. */
bool jailed_here(void);
