/* What a grant's absolute paths give a call. See policy/outside.h. */
#pragma once

#include "call/call.h"
#include "policy/anchor.h"

/* Adds nothing for a path that cannot be given here: outside_describe tells the user. */
void outside_rules_grant(const struct anchors *anchors, const char *granted, bool write, struct call *call);
