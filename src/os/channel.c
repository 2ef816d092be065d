#include "os/channel.h"

#include "os/primitives.h"

#include <string.h>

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

ssize_t channel_send_parts(int channel, struct msghdr parts, const int *fds, size_t fd_count, int flags)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(CHANNEL_MOST_FDS * sizeof(int))];
    } control = {.bytes = {0}};
    if (fd_count) {
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(fd_count * sizeof *fds), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof *fds);
        parts.msg_control = &control;
        parts.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &parts, MSG_NOSIGNAL | flags));
}

void channel_stop_sending(int channel)
{
    shutdown(channel, SHUT_WR);
}
