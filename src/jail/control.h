/*
 * The messages with which a jail's processes report their start and their end. These are trusted: a process
 * that has read anything of a script's no longer has a channel for them.
 */
#pragma once

#include "base/error.h"
#include "os/channel.h"

#include <signal.h>

/* The wait status of a command that did not end by itself. */
enum {
    STATUS_KILLED = SIGKILL
};

enum control_type {
    CONTROL_READY,   /* value: as its sender says */
    CONTROL_FAILED,  /* err */
    CONTROL_SIGNAL,  /* to the keeper. value: SIGCONT, or a signal to pass on, as the back end encodes it */
    CONTROL_STOPPED, /* from the keeper: the command has, and so the keeper has stopped the tree */
    CONTROL_EXITED,  /* from the keeper, once the tree is dead. value: the command's wait status */
    CONTROL_CLOSED,  /* not a message: there will be no more */
    CONTROL_NOTHING,
};

struct control_message {
    enum control_type type;
    unsigned value;
    struct error err;
    int fd; /* or -1. The receiver closes it */
};

/* `fd` may be -1. A failure to send means that the receiver is gone, which every sender learns otherwise. */
void control_send(int channel, enum control_type type, unsigned value, int fd);
void control_send_error(int channel, const struct error *err);
void control_receive(int channel, struct control_message *received, enum channel_wait wait);
/* Waits for CONTROL_READY from a process that is starting. `fd` may be NULL. */
bool control_await(int channel, unsigned *value, int *fd, struct error *err);
