/* The lifecycles and the settings of the two Yarns, for their struct manager. */
#pragma once

#include "managers/manager.h"

extern const struct manager_lifecycle yarn1_lifecycle, yarn4_lifecycle;

void yarn1_read_settings(const struct project *project, json_t *settings);
void yarn4_read_settings(const struct project *project, json_t *settings);
