/* A review in words, in Markdown and as JSON. The caller frees each, and prints the first two with say_data.
 */
#pragma once

#include "review/review.h"

enum {
    REVIEW_MOST_MARKDOWN = 60000 /* bytes. That fits a comment on GitHub, as well as a step's summary */
};

char *review_report_text(const struct review *review) __attribute__((returns_nonnull));
char *review_report_markdown(const struct review *review) __attribute__((returns_nonnull));
json_t *review_report_json(const struct review *review);
