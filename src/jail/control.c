#include "jail/control.h"

#include "base/wire.h"

static void send_message(int channel, enum control_type type, unsigned value, const char *text, int fd)
{
    auto_buffer struct buffer bytes = {0};
    wire_add_number(&bytes, type, 1);
    wire_add_number(&bytes, value, 4);
    wire_add_text(&bytes, text);
    channel_send(channel, &bytes, &fd, fd >= 0, CHANNEL_WAIT);
}

void control_send(int channel, enum control_type type, unsigned value, int fd)
{
    send_message(channel, type, value, "", fd);
}

void control_send_error(int channel, const struct error *err)
{
    send_message(channel, CONTROL_FAILED, (unsigned)err->code, err->text, -1);
}

void control_receive(int channel, struct control_message *received, enum channel_wait wait)
{
    auto_message struct message message = {0};
    const enum channel_receipt receipt = channel_receive(channel, &message, wait);
    received->type = receipt == CHANNEL_EMPTY ? CONTROL_NOTHING : CONTROL_CLOSED;
    received->fd = -1;
    if (receipt != CHANNEL_RECEIVED)
        return;
    struct wire wire = wire_of(&message.bytes);
    received->type = wire_at_most(&wire, 1, CONTROL_EXITED);
    received->value = (unsigned)wire_number(&wire, 4);
    received->fd = message_take_fd(&message, 0);
    auto_free char *text = wire_text(&wire);
    error_refuse(&received->err, "%s", text);
    received->err.code = (int)received->value;
}

bool control_await(int channel, unsigned *value, int *fd, struct error *err)
{
    struct control_message received;
    control_receive(channel, &received, CHANNEL_WAIT);
    if (received.type == CONTROL_FAILED)
        *err = received.err;
    else if (received.type != CONTROL_READY)
        error_set(err, "the jail's first process ended early");
    else
        *value = received.value;
    if (fd)
        *fd = received.fd;
    return received.type == CONTROL_READY;
}
