/* Hostile text in GitHub's Markdown. */
#pragma once

#include "base/buffer.h"

enum {
    MARKDOWN_MOST_TICKS = 4 /* in a row: a renderer gives up on a long run */
};

/*
 * Adds the text as a code span on one line, in which nothing is markup, a link or a mention. Not for a
 * table's cell. Of a text of more than `most` bytes it adds the start, and says how much is cut.
 */
void markdown_add_code(struct buffer *out, const char *text, size_t most);
