/* Patterns for one name, with the shell's groups: ?(a|b), *(a|b), +(a|b), @(a|b) and !(a|b). */
#pragma once

#include <stdbool.h>

/* As fnmatch with FNM_PERIOD: no wildcard matches a leading dot. A group that is not closed is plain text. */
bool extglob_matches(const char *pattern, const char *name);
