/* The command's datagram sockets. Whatever address it gives, a UDP socket leads to the stub resolver. */
#include "base/str.h"
#include "egress/dns.h"
#include "jail/linux/supervisor/net/socket.h"

#include <string.h>
#include <sys/utsname.h>

enum {
    QUERIES_A_STEP = 16
};

/* Programs ask for this machine's name, and for an address's, with no wish to reach either. */
static bool is_routine(const char *name)
{
    struct utsname machine;
    return !*name || str_ends(name, ".in-addr.arpa") || str_ends(name, ".ip6.arpa") ||
           (uname(&machine) == 0 && strcasecmp(name, machine.nodename) == 0);
}

static void resolve(struct net *net, const struct net_socket *socket, const uint8_t *message, size_t length,
                    struct buffer *reply)
{
    struct dns_query query;
    if (socket->state == NET_CONNECTED && socket->peer_port != DNS_PORT) {
        const struct endpoint target = gate_identify(&net->gate, &socket->peer, socket->peer_port);
        net_deny(net, "udp://", &target);
        return;
    }
    if (!dns_parse_query(message, length, &query)) {
        /* Its address was in a sendmsg, which is not trapped. */
        net_deny(net, "udp://", &(struct endpoint){"*", 0});
        return;
    }
    struct address stand_in;
    const bool granted = gate_resolve(&net->gate, query.name, &stand_in);
    if (granted)
        event_log_use(net->log, JAIL_ACTION_RESOLVE, query.name);
    else if (!is_routine(query.name))
        event_log_denial(net->log, JAIL_ACTION_RESOLVE, query.name);
    dns_reply(message, &query, granted ? &stand_in : NULL, reply);
}

bool net_datagram_step(struct net *net, struct net_socket *socket)
{
    for (int i = 0; i < QUERIES_A_STEP; i++) {
        uint8_t message[DNS_MOST_MESSAGE];
        const ssize_t length = recv(socket->fd, message, sizeof message, 0);
        if (length < 0 && errno == EAGAIN)
            break;
        if (length <= 0)
            return false;
        auto_buffer struct buffer reply = {0};
        if (socket->family == AF_NETLINK)
            net_interfaces_reply(message, (size_t)length, &reply);
        else
            resolve(net, socket, message, (size_t)length, &reply);
        if (reply.length)
            send(socket->fd, reply.data, reply.length, MSG_NOSIGNAL);
    }
    net_await(net, socket, (struct pollfd){socket->fd, POLLIN, 0});
    return true;
}
