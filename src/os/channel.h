/*
 * Messages between two of Stockade's processes. Each arrives whole and in order, and may carry descriptors.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

enum {
    CHANNEL_MOST_BYTES = 32 << 10,
    CHANNEL_MOST_FDS = 16,
};

/* A received message, which owns its descriptors. {0} is empty. */
struct message {
    struct buffer bytes;
    int fds[CHANNEL_MOST_FDS];
    size_t fd_count;
};

#define auto_message AUTO(message_free)

void message_free(struct message *message);
/* Moves a descriptor out of a received message. -1 if it has none at that index. */
int message_take_fd(struct message *message, size_t index);

enum channel_receipt {
    CHANNEL_RECEIVED,
    CHANNEL_EMPTY,  /* nothing is waiting */
    CHANNEL_CLOSED, /* no process has the other end open for writing */
    CHANNEL_BROKEN, /* a message was past a limit, or could not be read */
};

enum channel_wait {
    CHANNEL_WAIT,
    CHANNEL_NO_WAIT,
};

/* The two ends are alike, and are closed by an exec. Each has one reader at a time. These set errno. */
bool channel_open(int ends[2]);
/*
 * `bytes` is not empty. Keep a socket among `fds` open until it has been received: macOS takes one that only
 * a message holds for garbage, and it can then send but not receive.
 */
bool channel_send(int channel, const struct buffer *bytes, const int *fds, size_t fd_count,
                  enum channel_wait wait);
/* Frees what `message` held before. */
enum channel_receipt channel_receive(int channel, struct message *message, enum channel_wait wait);
/* The other end then receives CHANNEL_CLOSED, and can still send. */
void channel_stop_sending(int channel);
