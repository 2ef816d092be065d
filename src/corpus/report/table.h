/* The report's table: a line for each record, and for each row or override that has none. */
#pragma once

#include "corpus/queue/queue.h"
#include "corpus/records/results.h"

struct report_sources {
    const struct queue *queue;
    const struct results *results;
    const json_t *overrides, *catalog;
};

/* Counts the verdict of each line in `verdicts`. */
void report_table(const struct report_sources *sources, struct buffer *page, json_t *verdicts);
/* The CSS class that colours a verdict or a row's status. */
const char *report_verdict_class(const char *verdict);
