/*
 * Apple's developer tools. /usr/bin/cc, make, python3 and their kin only hand over to Xcode or the Command
 * Line Tools, by way of a cache that no script may write. Both functions do nothing on another system.
 */
#pragma once

#include "toolchain/search.h"

/* Opens the selected tools, puts their directories ahead of /usr/bin, and sets what those programs would. */
void xcode_find(struct search *search);
/* Gives a command a copy of that cache, in its own temporary directory. */
void xcode_copy_cache(const struct user_dirs *user_dirs, const char *temporary, struct strv *env);
