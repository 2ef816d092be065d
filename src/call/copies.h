/*
 * For a jail that cannot serve one file in place of another. The real file stays closed, and a program that
 * is told where the copy is reads that: Node through a preload, and others through the call's variables.
 */
#pragma once

#include "call/call.h"

/*
 * Takes the substitutes, shadows and redirects out of a plan that is complete, and writes their copies and
 * the call's own in `dir`, which the plan lets be read. It can be repeated for each step.
 */
bool copies_offer(const struct call *call, const char *dir, struct jail_plan *plan, struct strv *env,
                  struct error *err);
