/* A plan against the machine: where its paths lead, and whether this jail is able to enforce it. */
#pragma once

#include "jail/host.h"
#include "jail/plan.h"
#include "jail/result.h"

/*
 * Follows the links in the rules' paths, or takes what `known` has for a path. A carve-out that is a link
 * becomes two rules: for the link, and for where it leads. Any failure is ERROR_REFUSED.
 */
bool jail_plan_resolve(struct jail_plan *plan, struct jail_resolved_paths *known, struct error *err);

/*
 * ERROR_REFUSED if the plan needs an ability that the host lacks, or has its policy off without permission.
 */
bool jail_plan_check(const struct jail_plan *plan, const struct jail_host *host, struct error *err);
