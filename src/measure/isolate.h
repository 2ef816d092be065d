/* Keeps the operator's files and environment from every script of a measurement. */
#pragma once

#include "measure/measure.h"
#include "measure/testbed.h"
#include "scripts/script_context.h"

/*
 * Changes the calling process for good. It loses its environment, except for certificates and proxies, and
 * under CONTAINED_BY_NAMESPACES its view of the real disk. `context`, which was opened for the operator,
 * loses the operator's npm settings and gets the testbed's home.
 */
bool isolate_process(struct testbed *testbed, struct script_context *context,
                     const struct measure_request *request, struct error *err);
/*
 * Gives the user the testbed's home in /etc/passwd if the jail can, and limits a rule for the whole disk to
 * the testbed's view.
 */
void isolate_plan(const struct testbed *testbed, struct jail_plan *plan);
