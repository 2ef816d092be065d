/*
 * UDP between the command's own sockets. We copy each datagram from the sender to the receiver's pair. That
 * carries no address, so we make the receiver's calls that ask for one ourselves.
 */
#include "base/mem.h"
#include "egress/dns.h"
#include "jail/linux/supervisor/net/socket.h"

#include <limits.h>
#include <sodium.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

enum {
    MOST_SENDERS = 1024, /* more than the pair holds */
    MOST_PARTS = 64,
};

/* The arguments of a call that sends or receives, in sendmsg's form. All pointers are the command's. */
struct message_call {
    struct msghdr header;
    struct iovec parts[MOST_PARTS];
};

static void *remote(uint64_t address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process, never followed here */
    return (void *)(uintptr_t)address;
}

/* Of sendmmsg's messages, the first. Sets errno. */
static bool read_call(const struct notification *notification, struct message_call *call)
{
    const uint64_t *args = notification->args;
    if (notification->call == SYS_sendto || notification->call == SYS_recvfrom) {
        call->header =
            (struct msghdr){.msg_name = remote(args[4]), .msg_namelen = (socklen_t)args[5], .msg_iovlen = 1};
        call->parts[0] = (struct iovec){remote(args[1]), args[2]};
        return true;
    }
    if (!notification_read(notification, args[1], &call->header, sizeof call->header))
        return false;
    errno = EMSGSIZE;
    return call->header.msg_iovlen <= MOST_PARTS &&
           notification_read(notification, (uintptr_t)call->header.msg_iov, call->parts,
                             call->header.msg_iovlen * sizeof *call->parts);
}

static uint64_t digest_of(const void *bytes, size_t length)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t digest;
    crypto_shorthash((unsigned char *)&digest, bytes, length, key);
    return digest;
}

static void drop_senders(struct net_socket *socket, size_t count)
{
    socket->sender_count -= count;
    memmove(socket->senders, socket->senders + count, socket->sender_count * sizeof *socket->senders);
}

bool net_datagram_is_own(struct net *net, const struct net_socket *from, const struct net_name *to)
{
    if (from->is_stream || !net_is_internet(from) || !net_is_own_address(&to->address))
        return false;
    auto_free char *place = net_place(from, to);
    return strset_has(&net->claimed, place);
}

/* As on a real network, one that finds no receiver or no room is lost. */
void net_datagram_deliver(struct net *net, struct net_socket *from, const struct net_name *to,
                          const void *bytes, size_t length)
{
    struct net_socket *receiver = net_find_receiver(net, from, to);
    struct net_socket sender = *from;
    if (net_bind_for(net, &sender, &to->address))
        return;
    from->own.port = sender.own.port;
    from->has_own_peers = true;
    auto_free char *place = net_place(from, &from->own);
    net_claim(net, place);
    if (!receiver || (receiver->state == NET_CONNECTED && receiver->peer.port != sender.own.port) ||
        send(receiver->fd, bytes, length, MSG_NOSIGNAL) < 0)
        return;
    if (receiver->sender_count == MOST_SENDERS)
        drop_senders(receiver, 1);
    *MEM_APPEND(receiver->senders, receiver->sender_count) =
        (struct net_sender){digest_of(bytes, length), sender.own.address, sender.own.port};
    net_wake(net, receiver);
}

/* Returns the length, or a negated errno. */
static int gather(const struct notification *notification, const struct message_call *call, char *bytes)
{
    size_t length = 0;
    for (const struct iovec *part = call->parts; part < call->parts + call->header.msg_iovlen; part++) {
        if (part->iov_len > NET_MOST_DATAGRAM - length)
            return -EMSGSIZE;
        if (!notification_read(notification, (uintptr_t)part->iov_base, bytes + length, part->iov_len))
            return -errno;
        length += part->iov_len;
    }
    return (int)length;
}

bool net_datagram_send(struct net *net, struct net_socket *socket, const struct notification *notification)
{
    struct message_call call;
    struct net_name to;
    int family;
    const bool is_batch = notification->call == SYS_sendmmsg;
    if (socket->is_stream || (is_batch && !(unsigned)notification->args[2]) ||
        !read_call(notification, &call) ||
        net_name_read(notification, (uintptr_t)call.header.msg_name, call.header.msg_namelen, &to, &family) ||
        !net_datagram_is_own(net, socket, &to))
        return false;
    char bytes[NET_MOST_DATAGRAM];
    const int length = gather(notification, &call, bytes);
    if (length >= 0)
        net_datagram_deliver(net, socket, &to, bytes, (size_t)length);
    if (length >= 0 && is_batch)
        notification_write(notification, notification->args[1] + offsetof(struct mmsghdr, msg_len), &length,
                           sizeof length);
    notification_answer(notification, length >= 0 && is_batch ? 1 : length);
    return true;
}

struct net_name net_datagram_resolver(const struct net_socket *socket)
{
    struct net_name resolver = {.address = socket->peer.address, .port = DNS_PORT};
    if (socket->state != NET_CONNECTED)
        address_parse(PROFILE_RESOLVER, &resolver.address);
    return resolver;
}

/* A plain read takes a datagram unseen, so the list may start with some that are gone. */
static struct net_name take_sender(struct net_socket *socket, const void *bytes, size_t length, bool peeks)
{
    const uint64_t digest = digest_of(bytes, length);
    for (size_t i = 0; i < socket->sender_count; i++) {
        const struct net_sender sender = socket->senders[i];
        if (sender.digest == digest) {
            drop_senders(socket, i + !peeks);
            return (struct net_name){.address = sender.address, .port = sender.port};
        }
    }
    return net_datagram_resolver(socket);
}

/* Returns how many bytes had room, or a negated errno. */
static int scatter(const struct notification *notification, const struct message_call *call,
                   const char *bytes, size_t length)
{
    size_t done = 0;
    for (const struct iovec *part = call->parts; part < call->parts + call->header.msg_iovlen; part++) {
        const size_t step = MIN(part->iov_len, length - done);
        if (!notification_write(notification, (uintptr_t)part->iov_base, bytes + done, step))
            return -errno;
        done += step;
    }
    return (int)done;
}

/* Returns 0 or an errno. */
static int describe(const struct notification *notification, struct msghdr header,
                    const struct net_name *sender, int family, bool is_cut)
{
    if (notification->call == SYS_recvfrom)
        return net_name_write(notification, 4, sender, family);
    header.msg_controllen = 0;
    header.msg_flags = is_cut ? MSG_TRUNC : 0;
    if (!notification_write(notification, notification->args[1], &header, sizeof header))
        return errno;
    struct notification named = *notification;
    named.args[0] = (uintptr_t)header.msg_name;
    named.args[1] += offsetof(struct msghdr, msg_namelen);
    return header.msg_name ? net_name_write(&named, 0, sender, family) : 0;
}

bool net_datagram_receive(struct net *net, struct net_socket *socket, const struct notification *notification)
{
    (void)net;
    const int flags = (int)notification->args[notification->call == SYS_recvfrom ? 3 : 2];
    struct message_call call;
    char bytes[NET_MOST_DATAGRAM];
    const ssize_t length = read_call(notification, &call)
                               ? recv(socket->theirs, bytes, sizeof bytes, MSG_DONTWAIT | (flags & MSG_PEEK))
                               : -1;
    if (length < 0 && errno == EAGAIN)
        return false;
    int reply = length < 0 ? -errno : scatter(notification, &call, bytes, (size_t)length);
    if (reply >= 0) {
        const struct net_name sender = take_sender(socket, bytes, (size_t)length, flags & MSG_PEEK);
        const int code = describe(notification, call.header, &sender, socket->family, reply < length);
        reply = code ? -code : flags & MSG_TRUNC ? (int)length : reply;
    }
    notification_answer(notification, reply);
    return true;
}
