/* A record and its journal as one line of a runner's log: "stockade-record/1 BASE64". */
#pragma once

#include "base/json.h"

/* The line for the record in that directory. The caller frees. */
char *logline_make(const char *directory, struct error *err);
/*
 * Sets `payload` to {"record", "journal"}, or to NULL for any other line. The marker may follow a CI
 * service's job name and time, but not the prefix that Stockade puts before a package's output. Fails if the
 * line is torn.
 */
bool logline_parse(const char *line, json_t **payload, struct error *err);
