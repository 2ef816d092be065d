/*
 * Shows a reader what is in a pipe through a second pipe, and takes from the first only what it has read. The
 * reader never holds the first, which it could open again to write: that pipe may be a shell's script.
 * That is slow, so a reader that has taken 64 KiB is expected to want the rest, which is simply moved.
 * macOS cannot open a pipe again, so there the reader gets the first.
 */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

struct pipe_loan {
    int from, to; /* -1 once ended */
    size_t lent;  /* the bytes that are in both */
    size_t taken; /* from the first so far, while lending */
    bool is_full; /* the second, while moving */
};

/* Returns the reader's end. Sets errno. Close the loan even after a failure. */
int pipe_loan_open(struct pipe_loan *loan, int from);
/* What to poll for; when that is ready, call pipe_loan_work, which does not block. */
struct pollfd pipe_loan_watch(const struct pipe_loan *loan);
void pipe_loan_work(struct pipe_loan *loan);
void pipe_loan_close(struct pipe_loan *loan);
