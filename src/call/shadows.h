/* The private copies of a call's shadowed files. `dir` is writable in the jail. */
#pragma once

#include "call/call.h"

/* Writes them, and adds them to the plan. */
bool shadows_make(const struct call *call, const char *dir, struct jail_plan *plan, struct error *err);
/* Hands each to its `merge`. */
bool shadows_merge(const struct call *call, const char *dir, struct error *err);
