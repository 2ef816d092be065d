/* Native addons that load in one version of Node only. */
#pragma once

#include "stage/stage.h"

/* Whether stage_seal's changes leave an addon that uses V8's interface, and not Node-API, which is stable. */
bool addon_is_left(const struct stage *stage, const char *root, const json_t *changes);
