/*
 * The terminals of a jail in the foreground. No Landlock rule covers one, since a rule for /dev/pts would
 * cover all of the user's. The supervisor asks Stockade, which opens a new master, the jail's own terminal,
 * or a slave whose master a process of the jail holds. The first message on the channel has the jail's own,
 * if it has one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TERMINALS_NEW_MASTER = INT32_MAX
};

/* Stockade's side. */
struct terminals {
    int channel;
    uint64_t tag;
    int64_t own; /* the number in /dev/pts, or -1 */
};

/* `own` may be -1. Returns the other end of the channel. Sets errno. */
int terminals_open(struct terminals *terminals, uint64_t tag, int own);
/* Answers a request, if one is waiting. */
void terminals_serve(struct terminals *terminals);

/* The jail's side. Each returns a descriptor, or a negated errno. */
int terminals_receive(int channel);
/* `number` is a name in /dev/pts, or TERMINALS_NEW_MASTER. `flags` are those of open(). */
int terminals_ask(int channel, uint32_t number, int flags);
