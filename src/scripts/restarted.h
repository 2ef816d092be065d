/* What has to be as in a tarball, for scripts that may have run before to start again. */
#pragma once

#include "policy/permit.h"
#include "scripts/script_context.h"

/*
 * Adds locations: first the package's own, then what it may write in packages that have no scripts. One that
 * has some starts again by itself.
 */
void restarted_list(const struct script_context *context, const struct tree_package *package,
                    const struct permit *permit, struct strv *locations);
