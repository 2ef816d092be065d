#include "jail/linux/broker/request.h"

#include "os/channel.h"

#include <limits.h>
#include <string.h>

void broker_request_write(struct buffer *out, const struct broker_request *request)
{
    wire_add_number(out, request->operation, 1);
    wire_add_text(out, request->path ?: "");
    wire_add_text(out, request->other ?: "");
    wire_add_number(out, (uint32_t)request->flags, 4);
    wire_add_number(out, request->mode, 4);
    for (size_t i = 0; i < COUNT_OF(request->times); i++) {
        wire_add_number(out, (uint64_t)request->times[i].tv_sec, 8);
        wire_add_number(out, (uint64_t)request->times[i].tv_nsec, 8);
    }
    wire_add_number(out, (uint64_t)request->length, 8);
}

static const char *read_path(struct wire *wire, struct strv *texts)
{
    char *text = wire_text(wire);
    strv_take(texts, text);
    wire->broken = wire->broken || strlen(text) >= PATH_MAX;
    return text;
}

bool broker_request_read(struct wire wire, struct broker_request *request, struct strv *texts)
{
    *request = (struct broker_request){.operation = wire_at_most(&wire, 1, BROKER_OPERATIONS - 1)};
    request->path = read_path(&wire, texts);
    request->other = read_path(&wire, texts);
    request->flags = (int)wire_number(&wire, 4);
    request->mode = (mode_t)wire_number(&wire, 4);
    for (size_t i = 0; i < COUNT_OF(request->times); i++) {
        request->times[i].tv_sec = (time_t)wire_number(&wire, 8);
        request->times[i].tv_nsec = (long)wire_number(&wire, 8);
    }
    request->length = (off_t)wire_number(&wire, 8);
    return !wire.broken && !wire.left;
}

int broker_ask(int channel, const struct broker_request *request, int *fd)
{
    auto_buffer struct buffer bytes = {0};
    auto_message struct message reply = {0};
    broker_request_write(&bytes, request);
    const bool replied = channel_send(channel, &bytes, &request->fd, request->has_fd, CHANNEL_WAIT) &&
                         channel_receive(channel, &reply, CHANNEL_WAIT) == CHANNEL_RECEIVED;
    if (fd)
        *fd = message_take_fd(&reply, 0);
    struct wire wire = wire_of(&reply.bytes);
    return replied ? -(int)wire_number(&wire, 4) : -EIO;
}
