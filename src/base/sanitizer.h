/*
 * A stream that mixes a trusted program's words with hostile text, made safe for a terminal or a CI log as it
 * arrives. The two cannot be told apart, so what stays is only what neither can misuse: colours, and moves of
 * the cursor within the lines that the stream itself has written. Other controls are escaped as by
 * text_escape.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Start from {0}, with the first three set. */
struct sanitizer {
    bool colour;      /* colours stay; else they are dropped */
    bool terminal;    /* the cursor may move */
    unsigned columns; /* of the terminal, or 0 */

    struct buffer held; /* the start of a character or a sequence */
    char recent[16];    /* the line's last characters */
    size_t marks;       /* the visible ASCII characters in the line so far */
    size_t row, last_row, column;
    bool styled, cursor_hidden;
};

/* Adds to `safe` as much as can be judged. */
void sanitizer_feed(struct sanitizer *sanitizer, const char *bytes, size_t length, struct buffer *safe);
/* Adds the rest, and what leaves the terminal as it was found. It frees the sanitizer. */
void sanitizer_finish(struct sanitizer *sanitizer, struct buffer *safe);
