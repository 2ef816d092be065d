/*
 * The files that a dependency's scripts can reach: the base profile and a permit, as rules and staged paths.
 */
#pragma once

#include "call/call.h"
#include "policy/permit.h"
#include "scripts/script_context.h"

/*
 * The call must have its PATH. Fails with ERROR_REFUSED if the package's directory or a granted path is
 * unsafe.
 */
bool file_rules_grant(const struct script_context *context, const struct tree_package *package,
                      const struct permit *permit, struct call *call, struct error *err);
