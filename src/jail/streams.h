/* A command's standard input and outputs. It gets pipes, never our terminal or files; but in the foreground
 * it gets those of our own that give it nothing more than a stream. */
#pragma once

#include "jail/result.h"
#include "os/pipe_loan.h"

#include <poll.h>

enum {
    STREAM_COUNT = 3
};

/* Bytes on their way from one descriptor to another. */
struct stream {
    int from, to; /* -1 once ended. With no `to`, the bytes are captured */
    struct buffer waiting;
    bool escapes;
    struct buffer unfinished; /* the start of a character that the next read completes */
};

struct streams {
    struct stream items[STREAM_COUNT];
    int theirs[STREAM_COUNT]; /* the command's ends */
    struct buffer *captured;  /* NULL when relaying */
    uint64_t captured_bytes;
    struct pipe_loan input; /* in place of the first item, if `is_lent` */
    bool is_lent;
    bool was_blocking[STREAM_COUNT]; /* of our own that it shares, and may leave otherwise */
};

/* After this, close the streams whatever else fails. */
void streams_init(struct streams *streams);
/* `captured` is NULL to relay. */
bool streams_open(struct streams *streams, struct buffer *captured, struct error *err);
/* For the foreground. `terminal` stands in for each that is a terminal, and `output` is the one of ours for
 * its output. */
bool streams_share(struct streams *streams, int terminal, int output, struct error *err);
void streams_close_theirs(struct streams *streams);
/* Gives up our own input and output for good, so that their other ends see when the command closes them. */
void streams_leave(struct streams *streams);
/* Fills in what to poll for; then acts on the answers, without blocking. */
void streams_watch(const struct streams *streams, struct pollfd watched[STREAM_COUNT]);
void streams_work(struct streams *streams, const struct pollfd watched[STREAM_COUNT]);
/* Once the tree is dead: passes on what is left, unless `interrupt` becomes readable while that waits. */
void streams_drain(struct streams *streams, int interrupt);
void streams_close(struct streams *streams);
