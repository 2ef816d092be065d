/*
 * Output of a hostile program that has the whole of a terminal's screen. It may draw: colours, the cursor,
 * clearing, the alternate screen, the mouse and links to the web pass. Every other control is dropped, so
 * the terminal neither acts outside its screen nor types an answer of the program's choosing.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SCREEN_FILTER_MOST_QUESTIONS = 4
};

/* Start from {0}. */
struct screen_filter {
    /*
     * While this is set, the program may ask where the cursor is and what the terminal is. Both answers are
     * numbers in a sequence that starts with ESC. The caller takes one from `questions` for each that it
     * reads.
     */
    bool may_ask;
    unsigned questions;

    struct buffer held; /* the start of a character or a sequence */
    bool in_string;     /* of a command that is being dropped */
    uint32_t changed;   /* what has to be put back at the end, a bit each */
};

/* Adds the safe form of the bytes to `safe`. An unfinished character or sequence is held back. */
void screen_filter_feed(struct screen_filter *filter, const char *bytes, size_t length, struct buffer *safe);
/* Adds the sequences that put the terminal's settings back. Frees the filter. */
void screen_filter_finish(struct screen_filter *filter, struct buffer *safe);
