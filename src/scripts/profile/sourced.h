/* The files that a shell's start-up file loads, as far as its text tells without running it. */
#pragma once

#include "base/strv.h"

/*
 * Adds the absolute paths and patterns after `source`, `.` and a loop's `in`. `variables` has NAME=VALUE,
 * HOME among them, and gets those that the text assigns.
 */
void sourced_list(const char *text, struct strv *variables, struct strv *patterns);
