/* What a measurement cannot know for want of one of the jail's abilities. */
#pragma once

#include "base/json.h"
#include "measure/testbed.h"

/* Of the abilities that a measurement uses, those that the host lacks. */
unsigned blind_spots_lacking(const struct jail_host *host);
/* Sets the record's "notKnown" and its provenance's "lacks", unless the jail lacks nothing. */
void blind_spots_describe(const struct testbed *testbed, json_t *record);
