/* For code that goes through all of a manager's settings. rcfile.h looks up one. */
#pragma once

#include "base/strv.h"

/* Adds the lines of a file, whatever ends them. One that cannot be read has none. */
void settings_text_read_lines(const char *dir, const char *name, struct strv *lines);
/*
 * Whether a key is among names that have a blank on either side. Only its letters count, in lower case, so
 * that one name serves every manager's spelling.
 */
bool settings_text_key_among(const char *key, const char *names);
