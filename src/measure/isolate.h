/* Keeps the operator's files and environment from every script of a measurement. */
#pragma once

#include "measure/measure.h"
#include "measure/testbed.h"
#include "scripts/script_context.h"

/*
 * Changes the calling process for good: it loses its environment, but for certificates and proxies, and where
 * the world is contained by namespaces, the real disk. The site, which was opened for the operator, loses
 * their npm settings and moves to the world's home.
 */
bool isolate_process(struct testbed *testbed, struct script_context *context,
                     const struct measure_request *request, struct error *err);
/* Makes the user's home the world's, and a rule for the whole disk mean no more than the world permits. */
void isolate_plan(const struct testbed *testbed, struct jail_plan *plan);
