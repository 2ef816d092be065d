#include "os/channel.h"

#include "os/primitives.h"

#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(CHANNEL_MOST_FDS * sizeof(int))];
};

bool channel_open(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

bool channel_send(int channel, const struct buffer *bytes, const int *fds, size_t fd_count,
                  enum channel_wait wait)
{
    if (bytes->length > CHANNEL_MOST_BYTES || fd_count > CHANNEL_MOST_FDS) {
        errno = EMSGSIZE;
        return false;
    }
    struct iovec body = {bytes->data, bytes->length};
    const struct msghdr parts = {.msg_iov = &body, .msg_iovlen = 1};
    return channel_send_parts(channel, parts, fds, fd_count, wait == CHANNEL_WAIT ? 0 : MSG_DONTWAIT) >= 0;
}

enum channel_receipt channel_receive(int channel, struct message *message, enum channel_wait wait)
{
    char bytes[CHANNEL_MOST_BYTES];
    union control control = {.bytes = {0}};
    struct iovec body = {bytes, sizeof bytes};
    struct msghdr header = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    message_free(message);
    ssize_t length;
    /* ECONNRESET says only that the other end closed with a message unread. What it sent is still there. */
    do
        length = recvmsg(channel, &header, MSG_CMSG_CLOEXEC | (wait == CHANNEL_WAIT ? 0 : MSG_DONTWAIT));
    while (length < 0 && (errno == EINTR || errno == ECONNRESET));
    if (length < 0)
        return errno == EAGAIN ? CHANNEL_EMPTY : CHANNEL_BROKEN;
    if (header.msg_controllen && control.header.cmsg_type == SCM_RIGHTS) {
        message->fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(message->fds, CMSG_DATA(&control.header), message->fd_count * sizeof(int));
    }
    buffer_add(&message->bytes, bytes, (size_t)length);
    if (header.msg_flags & (MSG_TRUNC | MSG_CTRUNC))
        return CHANNEL_BROKEN;
    return length ? CHANNEL_RECEIVED : CHANNEL_CLOSED;
}
