/* Stockade's end of a supervisor's channel of events. */
#pragma once

#include "jail/backend.h"
#include "os/channel.h"

/* Start it as {.fd}. That becomes -1 once the supervisor has closed it, or has sent something unsound. */
struct event_channel {
    int fd;
    struct message message;
    struct wire unread; /* of that message */
    bool finished;      /* the supervisor has sent its last event */
};

/* It never blocks. */
bool event_channel_read(struct event_channel *channel, struct supervisor_event *event);
/* While the jail ends: hands on the next event, if there is one. `handle` may be NULL. */
void event_channel_hand_on(struct event_channel *channel, backend_event_handler *handle, void *context);
void event_channel_free(struct event_channel *channel);
