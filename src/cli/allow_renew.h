/* What `allow` does with no capability named: it binds the grants that a package has to other releases. */
#pragma once

#include "cli/subject.h"

/*
 * Gives each package that has no allowance the allowances of releases that are no longer installed; or, if
 * there are none, those of its other installed versions. The outdated allowances are then removed.
 */
void allow_renew(const struct subject *subject, struct policy_entry *entry);
/*
 * The same in the user's policy. Another project may hold the other releases, so theirs stay; and only those
 * from the same kind of source are copied.
 */
void allow_renew_shared(const struct subject *subject, struct policy_entry *entry);
/* Binds the allowances for the registry's releases to any version. */
void allow_loosen(struct policy_entry *entry);
