/* A command's connections, in words. Those that ended alike at one host share a line. */
#pragma once

#include "jail/result.h"

/* Each line starts with `prefix`. */
void traffic_say_failures(const struct jail_result *result, const char *prefix);
/* Also the connections that went well, and the names that it only looked up. */
void traffic_say_all(const struct jail_result *result, const char *prefix);
