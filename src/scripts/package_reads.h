/* Which of the tree's packages a script may read. Managers' records and tools' caches are always hidden. */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/* Whether the permit keeps a script to its own package and its locked dependencies. */
bool package_reads_are_narrow(const struct permit *permit);
/* Adds the rules for the installed packages, and for the project's package.json. */
bool package_reads_grant(const struct script_context *context, const struct tree_package *package,
                         const struct permit *permit, struct call *call, struct error *err);
