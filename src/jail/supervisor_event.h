/*
 * What a supervisor tells Stockade. The supervisor handles a script's bytes and may have been taken over, so
 * each event is hostile: this file checks its form, and jail/monitor.c its meaning.
 *
 * An event is its type and then that type's fields, in the order of the struct, as base/wire.h encodes them.
 */
#pragma once

#include "base/wire.h"
#include "jail/result.h"

enum supervisor_event_type {
    EVENT_DENIED,           /* action, text: the target */
    EVENT_USED,             /* action, text */
    EVENT_TRACED,           /* flag: it was opened; text: the path */
    EVENT_CONNECT,          /* text: HOST:PORT; and a channel for the answer. See jail/connector.h */
    EVENT_CONNECTION_ENDED, /* number, sent, received, text: the error, or "" */
    EVENT_STOP,             /* end: why the command has to be stopped */
    EVENT_FINISHED,         /* the last. flag: the trace overflowed; number: of the names made */
    EVENT_UNLOGGED,         /* number: the errno with which the write log failed */
    EVENT_WITHDRAWN,        /* text: the target of a denied connect, at which the command now listens */
    EVENT_CLUE,             /* number: its kind; text */
    EVENT_TYPES,
};

enum {
    EVENT_MOST_TEXT = 8192
};

/* Start it as {.channel = -1}. */
struct supervisor_event {
    enum supervisor_event_type type;
    enum jail_action action;
    enum jail_end end;
    bool flag;
    uint64_t number, sent, received; /* at most INT64_MAX */
    char *text;
    int channel;
};

#define auto_supervisor_event AUTO(supervisor_event_free)

void supervisor_event_free(struct supervisor_event *event);
/* Adds all but the channel. `text` stands for the event's own. */
void supervisor_event_write(struct buffer *out, const struct supervisor_event *event, const char *text);
/* Replaces the event with the next one. False if that is malformed. */
bool supervisor_event_read(struct wire *wire, struct supervisor_event *event);
