/* The denials that are never expected, whatever a file says. Each function returns a clause that says why, or
 * NULL. */
#pragma once

#include "jail/result.h"
#include "scripts/script_context.h"

/* `target` is that of a denied look-up or connection. */
const char *harm_of_host(const char *target);
/* `of_packages` says that the path is one by which a manager lists the project's packages. */
const char *harm_of_path(const struct script_context *context, const struct anchors *anchors,
                         const struct jail_event *denial, bool of_packages);
