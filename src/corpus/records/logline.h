/* A record and its journal as one line of a runner's log: "stockade-record/1 BASE64". */
#pragma once

#include "base/json.h"

/* Of the record in that directory. The caller frees. */
char *logline_make(const char *directory, struct error *err);
/*
 * Sets `payload` to {"record", "journal"}, or to NULL if the line is another. The marker may follow a CI
 * service's job name and time, and nothing that Stockade puts before a package's text. Fails if it is torn.
 */
bool logline_parse(const char *line, json_t **payload, struct error *err);
