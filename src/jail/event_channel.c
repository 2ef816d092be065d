#include "jail/event_channel.h"

static void break_off(struct event_channel *channel)
{
    channel->unread.left = 0;
    channel->finished = false;
    fd_close(&channel->fd);
}

bool event_channel_read(struct event_channel *channel, struct supervisor_event *event)
{
    if (!channel->unread.left) {
        const enum channel_receipt receipt =
            channel->fd < 0 ? CHANNEL_CLOSED
                            : channel_receive(channel->fd, &channel->message, CHANNEL_NO_WAIT);
        if (receipt != CHANNEL_RECEIVED && receipt != CHANNEL_EMPTY)
            fd_close(&channel->fd);
        if (receipt != CHANNEL_RECEIVED)
            return false;
        channel->unread = wire_of(&channel->message.bytes);
    }
    if (!supervisor_event_read(&channel->unread, event)) {
        break_off(channel);
        return false;
    }
    event->channel = message_take_fd(&channel->message, 0);
    channel->finished = event->type == EVENT_FINISHED;
    return true;
}

void event_channel_hand_on(struct event_channel *channel, backend_event_handler *handle, void *context)
{
    auto_supervisor_event struct supervisor_event event = {.channel = -1};
    if (event_channel_read(channel, &event) && !(handle && handle(context, &event)))
        break_off(channel);
}

void event_channel_free(struct event_channel *channel)
{
    fd_close(&channel->fd);
    message_free(&channel->message);
}
