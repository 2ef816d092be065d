/* Reading a journal, a record at a time: the lines, their signatures, the chain and the run's identity. */
#pragma once

#include "journal/journal.h"

struct line_batch;

/* A record that has not been parsed. `fields` is the text after those that every record has, and has no end
 * mark. */
struct reader_glance {
    char type[16];
    const char *fields;
    size_t length;
};

/* Set the first three, and perhaps the next three; the rest starts as zero. */
struct reader {
    int fd;
    const char *run;
    const struct public_key *key; /* NULL skips the signatures: only for showing and searching journals */

    /* Whether a record is worth parsing. Any other is passed over, once its place in the chain is checked. */
    bool (*wants)(void *context, const struct reader_glance *glance);
    void *context;
    size_t most_line; /* 0 is JOURNAL_MOST_LINE */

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
