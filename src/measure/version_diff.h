/* What one version wants that another did not. */
#pragma once

#include "base/json.h"

/*
 * {"added": [NEED], "changedScripts": [EVENT], "complete", "old", "new"}, the last two being the records. It
 * is complete if both are MINIMUM. Of any other record, only the hosts that it asked for are known.
 */
json_t *version_diff(json_t *old, json_t *new);
