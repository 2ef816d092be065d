#include "os/channel.h"

#include <sys/socket.h>

void message_free(struct message *message)
{
    buffer_free(&message->bytes);
    while (message->fd_count)
        fd_close(&message->fds[--message->fd_count]);
}

int message_take_fd(struct message *message, size_t index)
{
    return index < message->fd_count ? fd_take(&message->fds[index]) : -1;
}

void channel_stop_sending(int channel)
{
    shutdown(channel, SHUT_WR);
}
