/* What a call did, in a few lines for people. A list that is long is cut short, and says so. */
#pragma once

#include "call/activity.h"

/* "ran, and succeeded", "was replayed from the cache" and so on. Raw bytes. The caller frees. */
char *activity_text_outcome(const struct activity_call *call);
/*
 * Adds a line each for what it ran, was granted, was denied, wrote and sent, behind `indent` spaces; none for
 * a call that did not start. The text is escaped, and ready for say_data.
 */
void activity_text_add_details(struct buffer *text, const struct activity_call *call, int indent);
/* What it was granted, on one line. Raw bytes. The caller frees. */
char *activity_text_grant(const struct activity_call *call);
/* Adds a line with its label and its outcome, and the details below that. */
void activity_text_add(struct buffer *text, const struct activity_call *call, int indent);
