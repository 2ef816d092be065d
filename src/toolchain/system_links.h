/* The links that lead out of a directory of the system's programs. Few of its hundreds do. */
#pragma once

#include "base/strv.h"
#include "os/user_dirs.h"

/* Adds their names. The list is cached until the directory changes. */
void system_links_list(const char *dir, const struct user_dirs *user_dirs, struct strv *names);
/* Whether it is for that directory. */
bool system_links_covers(const char *dir);
