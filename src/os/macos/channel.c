/*
 * macOS has no SOCK_SEQPACKET, so a message is a frame on a stream: its length in four bytes, to which the
 * descriptors are attached, and then its bytes. This is plain POSIX, and is tested on Linux too.
 */
#include "os/channel.h"

#include "os/clock.h"
#include "os/primitives.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

/* macOS ignores MSG_DONTWAIT in a send. Its MSG_NBIO holds even if a peer has kept this end and made it
 * block. */
#ifdef __APPLE__
#define SEND_AT_ONCE 0x20000
#else
#define SEND_AT_ONCE MSG_DONTWAIT
#endif

enum {
    BUFFER_BYTES = 256 << 10,
    /* With less room than this, the socket takes nothing, and does not poll writable. So a frame goes whole.
     */
    LEAST_ROOM = 2 * CHANNEL_MOST_BYTES,
    /* The most that one send can carry. macOS opens those that do not fit in our buffer, and names none. */
    KERNEL_MOST_FDS = 512,
    /* A frame is sent in one call, so only a hostile peer keeps its end back. */
    MOST_PAUSE_MS = 2000,
};

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(KERNEL_MOST_FDS * sizeof(int))];
};

static bool prepare(int end)
{
    const int buffer = BUFFER_BYTES, least = LEAST_ROOM;
    return fcntl(end, F_SETFD, FD_CLOEXEC) == 0 && fcntl(end, F_SETFL, O_NONBLOCK) == 0 &&
           setsockopt(end, SOL_SOCKET, SO_SNDBUF, &buffer, sizeof buffer) == 0 &&
           setsockopt(end, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer) == 0 &&
           (setsockopt(end, SOL_SOCKET, SO_SNDLOWAT, &least, sizeof least) == 0 || errno == ENOPROTOOPT);
}

bool channel_open(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return false;
    if (prepare(ends[0]) && prepare(ends[1]))
        return true;
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return false;
}

/* Sets errno: EAGAIN if the time has passed. */
static bool await(int channel, short event, int milliseconds)
{
    const long ready = TEMP_FAILURE_RETRY(poll(&(struct pollfd){channel, event, 0}, 1, milliseconds));
    if (ready == 0)
        errno = EAGAIN;
    return ready > 0;
}

bool channel_send(int channel, const struct buffer *bytes, const int *fds, size_t fd_count,
                  enum channel_wait wait)
{
    if (bytes->length > CHANNEL_MOST_BYTES || fd_count > CHANNEL_MOST_FDS) {
        errno = EMSGSIZE;
        return false;
    }
    uint32_t length = (uint32_t)bytes->length;
    struct iovec frame[] = {{&length, sizeof length}, {bytes->data, bytes->length}};
    const struct msghdr parts = {.msg_iov = frame, .msg_iovlen = COUNT_OF(frame)};
    while (await(channel, POLLOUT, wait == CHANNEL_WAIT ? -1 : 0)) {
        const ssize_t sent = channel_send_parts(channel, parts, fds, fd_count, SEND_AT_ONCE);
        if (sent == (ssize_t)(sizeof length + length))
            return true;
        if (sent >= 0) {
            /* What followed a part of a frame would be taken for its rest. */
            shutdown(channel, SHUT_WR);
            errno = ENOBUFS;
            return false;
        }
        if (errno != EAGAIN || wait == CHANNEL_NO_WAIT)
            return false;
    }
    return false;
}

/* False if there are too many. */
static bool take_fds(struct msghdr *header, struct message *message)
{
    bool fit = !(header->msg_flags & MSG_CTRUNC);
    for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part))
        for (size_t at = 0; part->cmsg_type == SCM_RIGHTS && CMSG_LEN(at + sizeof(int)) <= part->cmsg_len;
             at += sizeof(int)) {
            int fd;
            memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
            fit = fit && message->fd_count < CHANNEL_MOST_FDS && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
            if (fit)
                message->fds[message->fd_count++] = fd;
            else
                close(fd);
        }
    return fit;
}

/* As recv(), and never waits. The descriptors that come with the bytes go to the message. */
static ssize_t receive_some(int channel, void *bytes, size_t length, struct message *message)
{
    union control control = {.bytes = {0}};
    struct iovec body = {bytes, length};
    struct msghdr header = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t got;
    /* ECONNRESET says only that the other end closed with a message unread. */
    do
        got = recvmsg(channel, &header, MSG_DONTWAIT);
    while (got < 0 && (errno == EINTR || errno == ECONNRESET));
    if (got < 0 || take_fds(&header, message))
        return got;
    errno = EMSGSIZE;
    return -1;
}

static bool receive_rest(int channel, char *bytes, size_t length, struct message *message, int64_t deadline)
{
    while (length) {
        const ssize_t got = receive_some(channel, bytes, length, message);
        const int64_t left = deadline - clock_ms();
        if (got > 0) {
            bytes += got;
            length -= (size_t)got;
        } else if (got == 0 || errno != EAGAIN || left <= 0 || !await(channel, POLLIN, (int)left)) {
            return false;
        }
    }
    return true;
}

enum channel_receipt channel_receive(int channel, struct message *message, enum channel_wait wait)
{
    char bytes[CHANNEL_MOST_BYTES];
    uint32_t length = 0;
    message_free(message);
    ssize_t got;
    do
        got = receive_some(channel, &length, sizeof length, message);
    while (got < 0 && errno == EAGAIN && wait == CHANNEL_WAIT && await(channel, POLLIN, -1));
    if (got <= 0)
        return got == 0                                     ? CHANNEL_CLOSED
               : errno == EAGAIN && wait == CHANNEL_NO_WAIT ? CHANNEL_EMPTY
                                                            : CHANNEL_BROKEN;
    const int64_t deadline = clock_ms() + MOST_PAUSE_MS;
    if (!receive_rest(channel, (char *)&length + got, sizeof length - (size_t)got, message, deadline) ||
        !length || length > sizeof bytes || !receive_rest(channel, bytes, length, message, deadline))
        return CHANNEL_BROKEN;
    buffer_add(&message->bytes, bytes, length);
    return CHANNEL_RECEIVED;
}
