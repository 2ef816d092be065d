/* What Yarn later runs or installs from, unconfined. Not even a grant that names such a path may write it. */
#pragma once

#include "policy/anchor.h"

#define UNWRITABLE_REASON "no grant may write what Yarn runs or installs from"

/* Adds the anchors' `manager_files`, with links resolved, but for any that holds the project or the home. */
void unwritable_list(const struct anchors *anchors, struct strv *paths);
/* Whether an anchored or absolute path is one of those, or one of the usual places, by way of a link too. */
bool unwritable_at(const struct anchors *anchors, const char *path);
