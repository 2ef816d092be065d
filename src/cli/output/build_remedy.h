/* What a package missed, and the one line that mends all of its trouble: or why to deny it instead. */
#pragma once

#include "scripts/remedy/wants.h"

/* Sets "missed" and "remedy" in a package's entry, where there is something to say. */
void build_remedy_describe(const struct wants *wants, json_t *entry);
void build_remedy_say(const struct wants *wants);
