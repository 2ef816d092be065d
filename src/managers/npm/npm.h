/* npm. */
#pragma once

#include "managers/manager.h"

extern const struct manager npm_manager;

/* Members of struct manager, which other files of this folder define. */
bool npm_check(const struct project *project, bool frozen, struct error *err);
bool npm_read(struct reading *reading, struct error *err);
