/*
 * git in a jail that cannot serve one file in place of another. It stops at any config that it cannot read,
 * so it is told where the copies are: see call/copies.h.
 */
#pragma once

#include "call/call.h"
#include "scripts/credentials/settings_files.h"

/* Puts a git first in PATH that takes this text for the repository's config; or with NULL, the call's shadow.
 */
void git_copies_wrap(const struct project *project, const char *config, struct call *call);

/*
 * For a plan that is whole. Each config that it hides, or that includes one, gets a copy, and its text then
 * includes the others' copies. `copied` says which, for each of the files.
 */
void git_copies_offer(const struct project *project, const char *home, struct settings_files *files,
                      bool *copied, struct call *call);
