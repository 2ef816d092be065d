/* What runs against stand-ins have shown, and what they have not. */
#pragma once

#include "base/json.h"

/*
 * These give the end of a sentence about a control, which the caller frees; or NULL if all is well. Hosts in
 * `telemetry` need no answer.
 */

/* A request that no route describes, or one of the `hosts` that it asked for that gave it no answer. */
char *evidence_find_gap(const json_t *requests, const struct strv *hosts, const struct strv *telemetry,
                        bool succeeded);
/* For one that exited with an error: a stand-in's answer, which it may have refused. */
char *evidence_explain_failure(const json_t *requests);
/* One of the `hosts` that answered it, and that a grant passed without. */
char *evidence_find_unused(const json_t *passing_grant, const json_t *hosts, const struct strv *telemetry);

/* The record's "requests": the first of them, each once, sorted by URL. */
json_t *evidence_list_requests(const json_t *requests);
