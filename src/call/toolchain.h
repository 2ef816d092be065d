/* The user's toolchain, as a call gets it. */
#pragma once

#include "call/call.h"

/*
 * Finds it for a project, or for a command that is run in that directory. `settings` are a package manager's,
 * as variables. It and `manager` may be NULL.
 */
void call_find_toolchain(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *project,
                         const struct strv *settings, const struct toolchain_manager *manager);
/* Adds the well-known secrets of the home, also where links and variables lead. A final '*' is any ending. */
void call_list_secrets(const struct user_dirs *user_dirs, struct strv *secrets);
/* Makes it readable, and sets PATH. */
void call_grant_toolchain(struct call *call, const struct toolchain *toolchain);
