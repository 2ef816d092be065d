/*
 * A call's HOME. With no grant to write in the home, it is a private directory. With one, it has the real
 * home's name, so that a path that the call records stays right, and all that is not granted there is
 * redirected to the private directory.
 */
#pragma once

#include "call/call.h"

/* Adds the redirects to a plan that is complete. `home` is the private directory. */
bool private_home_redirect(struct jail_plan *plan, const struct call *call, const struct user_dirs *user_dirs,
                           const char *home, struct error *err);
/* npm and npx run programs in their cache, which nothing can do in a redirected directory. */
void private_home_move_npm_cache(struct strv *env, const struct call *call, const struct user_dirs *user_dirs,
                                 const char *temporary);
/*
 * Adds the real paths of what the call has left in its private directory, and that will be missed: each is a
 * file, or the directory of one program's files, with a final '/'. catalog/home-scratch.txt lists what will
 * not be.
 */
void private_home_list_output(const char *home, const struct call *call, const struct user_dirs *user_dirs,
                              struct strv *paths);
/* Whether a path from the home is, or lies in, what will not be missed. */
bool private_home_is_scratch(const struct call *call, const char *path);
/* Puts the toolchain's links and files in it. */
bool private_home_furnish(const char *home, const struct call *call, struct error *err);
/* Points each tool that writes in its own home to this one, unless the call may write in the tool's real one.
 */
void private_home_set_variables(struct strv *env, const struct call *call, const struct user_dirs *user_dirs,
                                const char *home);
