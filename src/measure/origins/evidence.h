/* What runs against stand-ins have shown, and what they have not. */
#pragma once

#include "base/json.h"

/*
 * Both give the end of a sentence about a control, which the caller frees; or NULL if all is well. Hosts in
 * `telemetry` need no answer.
 */

/* A request that no route describes, or one of the `hosts` that it asked for that gave it no answer. */
char *evidence_find_gap(const json_t *requests, const struct strv *hosts, const struct strv *telemetry,
                        bool succeeded);
/* In a MINIMUM record: a host that answered the control, and that the grant does without. */
char *evidence_find_unused(const json_t *record, const struct strv *telemetry);

/* The record's "requests": the first of them, each once, sorted by URL. */
json_t *evidence_list_requests(const json_t *requests);
