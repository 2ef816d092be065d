/* A plan on its way to a supervisor, as base/wire.h encodes it. The proxy settings are left out. */
#pragma once

#include "base/wire.h"
#include "jail/plan.h"

void jail_plan_write(struct buffer *out, const struct jail_plan *plan);
/* Fills an empty plan. It marks the wire as broken unless the plan is whole, and its paths are absolute. */
void jail_plan_read(struct wire *wire, struct jail_plan *plan);

/* A text that may be NULL. The caller frees. */
void jail_write_optional(struct buffer *out, const char *text);
char *jail_read_optional(struct wire *wire);
