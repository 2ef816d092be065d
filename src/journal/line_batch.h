/*
 * Whole lines of a journal, whose signatures are checked on the other processors while the reader is busy
 * with the lines before them. The signatures are most of the cost of verifying.
 */
#pragma once

#include "journal/key.h"

struct line_batch;

/* `bytes` ends in a newline, and is copied. With no key, only the form of each line is checked. */
struct line_batch *line_batch_start(const char *bytes, size_t length, const struct public_key *key);
/* Checks lines in this thread too, until all are checked and the other threads have ended. */
void line_batch_wait(struct line_batch *batch);
void line_batch_free(struct line_batch **variable);

struct batch_line {
    const char *bytes, *record; /* the line with its newline, and the part of it that is signed */
    size_t length, record_length;
    const char *fault; /* NULL if its signature is good */
};

/* After line_batch_wait: the next line, or NULL. */
const struct batch_line *line_batch_next(struct line_batch *batch);
bool line_batch_has_more(const struct line_batch *batch);
