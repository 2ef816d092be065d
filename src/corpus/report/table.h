/* The report's table: a line for each record, and for each row or override that has none. */
#pragma once

#include "base/strset.h"
#include "corpus/queue/queue.h"
#include "corpus/records/results.h"

struct report_sources {
    const struct queue *queue;
    const struct results *results;
    const json_t *overrides, *catalog;
};

/* {0} is empty. */
struct verdict_counts {
    struct strset names;
    json_int_t *counts; /* one for each of `names` */
};

#define auto_verdict_counts AUTO(verdict_counts_free)

void verdict_counts_free(struct verdict_counts *verdicts);

/* Adds the table to the page, and counts the verdicts of its lines. */
void report_table(const struct report_sources *sources, struct buffer *page, struct verdict_counts *verdicts);
/* The CSS class that colours a verdict or a row's status. */
const char *report_verdict_class(const char *verdict);
