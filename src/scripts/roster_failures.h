/* What the journals add to a roster. A marker tells of a failure only where Stockade saw the package
 * unpacked. */
#pragma once

#include "scripts/roster.h"

/* Sets `failed_in`, and ROSTER_FAILED, by the project's latest run that built any package. */
void roster_failures_add(const struct roster_request *request, struct roster *roster);
