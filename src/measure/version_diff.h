/* What one version of a package needs that another did not, for `measure --against`. */
#pragma once

#include "base/json.h"

/*
 * {"added": [NEED], "changedScripts": [EVENT], "complete", "old", "new"}, the last two being the records.
 * "complete" is true if both are MINIMUM. Of any other record, only the hosts that the package asked for are
 * known.
 */
json_t *version_diff(json_t *old, json_t *new);
