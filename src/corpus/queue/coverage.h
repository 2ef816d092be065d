/* How far a queue has come:
 * {"total": COUNTS, "os": {OS: COUNTS}, "claims": {RUN: ROWS}}, COUNTS being {"rows", STATUS, "verdicts"}. */
#pragma once

#include "corpus/queue/queue.h"

json_t *coverage_of(const struct queue *queue);
/* The same for the queue in a corpus's directory, without holding it in memory. NULL if it cannot be read. */
json_t *coverage_read(const char *dir, struct error *err);
