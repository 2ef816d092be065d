/*
 * To choose its store, pnpm makes a directory among its global programs, which the project's profile keeps as
 * they are. It would then settle for another store than it uses outside the jail.
 */
#pragma once

#include "jail/plan.h"
#include "os/user_dirs.h"

/* Names the usual store in pnpm's global settings, where any other setting wins. After the plan's
 * substitutes. */
void pnpm_store_name(struct jail_plan *plan, const char *project, const struct user_dirs *user_dirs);
