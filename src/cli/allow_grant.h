/* The grant that the options of `allow` describe. */
#pragma once

#include "cli/subject.h"

/* All of it but --any-host. Paths are anchored for `package`, which may be NULL. */
bool allow_grant_read(const struct arguments *args, const struct subject *subject,
                      const struct tree_package *package, struct grant *grant, struct error *err);
