#include "jail/supervisor_event.h"

#include <string.h>

enum field {
    ACTION = 1 << 0,
    END = 1 << 1,
    FLAG = 1 << 2,
    NUMBER = 1 << 3,
    BYTE_COUNTS = 1 << 4,
    TEXT = 1 << 5,
};

static const unsigned fields_of[EVENT_TYPES] = {
    [EVENT_DENIED] = ACTION | TEXT,
    [EVENT_USED] = ACTION | TEXT,
    [EVENT_TRACED] = FLAG | TEXT,
    [EVENT_CONNECT] = TEXT,
    [EVENT_CONNECTION_ENDED] = NUMBER | BYTE_COUNTS | TEXT,
    [EVENT_STOP] = END,
    [EVENT_FINISHED] = FLAG | NUMBER,
    [EVENT_UNLOGGED] = NUMBER,
    [EVENT_WITHDRAWN] = TEXT,
    [EVENT_CLUE] = NUMBER | TEXT,
};

void supervisor_event_free(struct supervisor_event *event)
{
    free(event->text);
    fd_close(&event->channel);
    *event = (struct supervisor_event){.channel = -1};
}

void supervisor_event_write(struct buffer *out, const struct supervisor_event *event, const char *text)
{
    const unsigned fields = fields_of[event->type];
    wire_add_number(out, event->type, 1);
    if (fields & ACTION)
        wire_add_number(out, event->action, 1);
    if (fields & END)
        wire_add_number(out, event->end, 1);
    if (fields & FLAG)
        wire_add_number(out, event->flag, 1);
    if (fields & NUMBER)
        wire_add_number(out, event->number, 8);
    if (fields & BYTE_COUNTS) {
        wire_add_number(out, event->sent, 8);
        wire_add_number(out, event->received, 8);
    }
    if (fields & TEXT)
        wire_add_text(out, text);
}

bool supervisor_event_read(struct wire *wire, struct supervisor_event *event)
{
    supervisor_event_free(event);
    event->type = wire_at_most(wire, 1, EVENT_TYPES - 1);
    const unsigned fields = fields_of[event->type];
    if (fields & ACTION)
        event->action = wire_at_most(wire, 1, JAIL_ACTION_CONNECT);
    if (fields & END)
        event->end = wire_at_most(wire, 1, JAIL_NEEDS_COPY);
    if (fields & FLAG)
        event->flag = wire_at_most(wire, 1, true);
    if (fields & NUMBER)
        event->number = wire_at_most(wire, 8, INT64_MAX);
    if (fields & BYTE_COUNTS) {
        event->sent = wire_at_most(wire, 8, INT64_MAX);
        event->received = wire_at_most(wire, 8, INT64_MAX);
    }
    event->text = fields & TEXT ? wire_text(wire) : NULL;
    return !wire->broken && (!event->text || strlen(event->text) <= EVENT_MOST_TEXT);
}
