/*
 * The directories whose contents run later, unconfined, on this machine and in this project: those of PATH,
 * the toolchain, the system's settings and the local dependencies. policy/sensitive.h has the well-known
 * ones.
 */
#pragma once

#include "policy/permit.h"
#include "scripts/script_context.h"

/* Whether a write to a path, whose links are resolved, reaches one of them. */
bool code_dirs_meet(const struct script_context *context, const char *real);
/* Adds a sentence for each path of the permit that does, and is not well known. `label` names the package. */
void code_dirs_announce(const struct script_context *context, const struct anchors *anchors,
                        const struct permit *permit, const char *label, struct strv *notices);
