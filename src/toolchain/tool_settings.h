/* A tool's settings file may hold a token, so a script gets a copy that has only the listed keys. */
#pragma once

#include "base/strv.h"

/*
 * `text` is TOML, or lines of KEY=VALUE. Each of `keys` is a pattern for a key, with its table's name and a
 * dot before it. Comments go, and so does what cannot be read for certain. Adds the values that stay to
 * `values`. The caller frees.
 */
char *tool_settings_filter(const char *text, const struct strv *keys, bool (*is_plain)(const char *value),
                           struct strv *values);
