/* A fixture's "origins": the hosts that a package downloads from. docs/stand-ins.md has the format. */
#pragma once

#include "base/json.h"

/* Checks a fixture's "origins", "variables" and "unpin", less the routes. A fault is ERROR_INPUT. */
bool origins_check(const json_t *fixture, struct error *err);
/* Adds one fixture's origins, which may be NULL, to those of others. Its routes replace their namesakes. */
void origins_merge(json_t *merged, json_t *origins);
/*
 * For each origin in a record's grant, adds to that grant what no cell can find: its "mirrors" and
 * "alsoRedirectsTo". Sets "unverifiedHosts": those that only the fixture's word leads to.
 */
void origins_complete_grant(json_t *origins, json_t *record);
