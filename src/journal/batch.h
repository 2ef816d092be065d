/*
 * Whole lines of a journal, whose signatures are checked on the other processors while the reader is busy
 * with the lines before them. The signatures are most of the cost of verifying.
 */
#pragma once

#include "journal/key.h"

struct batch;

/* `bytes` ends in a newline, and is copied. With no key, only the form of each line is checked. */
struct batch *batch_start(const char *bytes, size_t length, const struct public_key *key);
/* Helps until every line is checked. No thread is left afterwards. */
void batch_wait(struct batch *batch);
void batch_free(struct batch **variable);

struct batch_line {
    const char *bytes, *record; /* the line with its newline, and the part of it that is signed */
    size_t length, record_length;
    const char *fault; /* NULL if its signature is good */
};

/* After batch_wait: the next line, or NULL. */
const struct batch_line *batch_next(struct batch *batch);
