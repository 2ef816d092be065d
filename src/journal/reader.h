/* Reading a journal, a record at a time: the lines, their signatures, the chain and the run's identity. */
#pragma once

#include "journal/journal.h"

struct line_batch;

/* Set the first three; the rest starts as zero. */
struct reader {
    int fd;
    const char *run;
    const struct public_key *key; /* NULL skips the signatures: only for showing the user's own journals */

    struct journal_position position;
    size_t torn; /* at the end: the length of a last line that has no newline, and so was never written */
    struct line_batch *current, *next;
    struct buffer rest;
    bool drained;
};

#define auto_reader AUTO(reader_free)

/* Sets `record` to a new reference, or to NULL at the end. False if the journal is invalid or unreadable. */
bool reader_next(struct reader *reader, json_t **record, struct error *err);
void reader_free(struct reader *reader);
