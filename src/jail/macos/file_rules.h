/*
 * A plan's paths as Seatbelt's rules. In a plan the longest path decides, and in a profile the last rule, so
 * they go in by length. Seatbelt goes by a file's name at each access: what could give a protected file
 * another name, or a protected name another file, is denied as well.
 */
#pragma once

#include "jail/macos/sbpl.h"
#include "jail/plan.h"

/* Whatever uses a file's bytes. */
#define FILE_RULES_READ "file-read* file-map-executable process-exec file-clone"

/* The plan has been through jail_plan_resolve. */
void file_rules_add(struct sbpl *sbpl, const struct jail_plan *plan);
