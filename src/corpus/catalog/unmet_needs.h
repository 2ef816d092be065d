/* Whether what a script is permitted meets what it was measured to need. */
#pragma once

#include "policy/permit.h"

/* Adds each part of the need that is not met, in words: "network to example.com". */
void unmet_needs_list(const struct grant *need, const struct permit *permit, struct strv *unmet);
bool needs_are_met(const struct grant *need, const struct grant *grant);
