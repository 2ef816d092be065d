/*
 * A stream that mixes a trusted program's words with hostile text, made safe for a terminal or a CI log as it
 * arrives. The two cannot be told apart, so only harmless controls pass: colours, and moves of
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

/* Adds the safe form of the bytes to `safe`. An unfinished character or sequence is held back. */
void sanitizer_feed(struct sanitizer *sanitizer, const char *bytes, size_t length, struct buffer *safe);
/* Adds what was held back, and sequences that restore the terminal. Frees the sanitizer. */
void sanitizer_finish(struct sanitizer *sanitizer, struct buffer *safe);
