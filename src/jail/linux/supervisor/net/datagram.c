/* The command's datagram sockets. What it does not send to one of its own goes to the stub resolver. */
#include "egress/dns.h"
#include "jail/linux/supervisor/net/socket.h"

#include <sys/param.h>

enum {
    QUERIES_A_STEP = 16
};

static void resolve(struct net *net, const struct net_socket *socket, const uint8_t *message, size_t length,
                    struct buffer *reply)
{
    struct dns_query query;
    if (socket->state == NET_CONNECTED && socket->peer.port != DNS_PORT) {
        const struct endpoint target = gate_identify(&net->gate, &socket->peer.address, socket->peer.port);
        destination_deny(net->log, "udp://", &target);
        return;
    }
    if (!dns_parse_query(message, length, &query)) {
        /* Its address was in a sendmsg, which is not reported. */
        destination_deny(net->log, "udp://", &(struct endpoint){"*", 0});
        return;
    }
    struct address address;
    if (net->proxy)
        event_log_denial(net->log, JAIL_ACTION_RESOLVE, *query.name ? query.name : ".");
    const bool answered = !net->proxy && destination_resolve(&net->gate, net->log, query.name, &address);
    dns_reply(message, &query, answered ? &address : NULL, reply);
}

/* Else a read of nothing is an empty datagram. */
static bool has_stopped_sending(const struct net_socket *socket)
{
    return poll(&(struct pollfd){socket->fd, POLLRDHUP, 0}, 1, 0) > 0;
}

bool net_datagram_step(struct net *net, struct net_socket *socket)
{
    for (int i = 0; i < QUERIES_A_STEP; i++) {
        uint8_t message[NET_MOST_DATAGRAM];
        const ssize_t length = recv(socket->fd, message, sizeof message, 0);
        if (length < 0 && errno == EAGAIN)
            break;
        if (length < 0 || (length == 0 && has_stopped_sending(socket)))
            return false;
        auto_buffer struct buffer reply = {0};
        if (socket->family == AF_NETLINK)
            net_interfaces_reply(message, (size_t)length, &reply);
        else if (socket->state == NET_CONNECTED && net_datagram_is_own(net, socket, &socket->peer))
            net_datagram_deliver(net, socket, &socket->peer, message, (size_t)length);
        else
            resolve(net, socket, message, MIN((size_t)length, DNS_MOST_MESSAGE), &reply);
        if (reply.length && send(socket->fd, reply.data, reply.length, MSG_NOSIGNAL) > 0)
            net_wake(net, socket);
    }
    net_await(net, socket, (struct pollfd){socket->fd, POLLIN, 0});
    return true;
}
