/*
 * A jail whose egress is by proxy behaves as one whose kernel can only permit a port: every other connect is
 * refused, no name resolves, and the command has no loopback of its own.
 */
#include "egress/dns.h"
#include "jail/linux/supervisor/net/socket.h"

bool net_is_proxy(const struct net *net, const struct address *address, uint16_t port)
{
    return net->proxy && port == net->proxy_port && address_is_loopback(address);
}

bool net_by_proxy_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                          const struct net_name *name)
{
    if (!socket->is_stream && name->port == DNS_PORT)
        return false;
    if (socket->is_stream && net_is_proxy(net, &name->address, name->port)) {
        net_connect_proxy(net, socket, notification, name);
        return true;
    }
    const struct endpoint target = gate_identify(&net->gate, &name->address, name->port);
    destination_deny(net->log, socket->is_stream ? "" : "udp://", &target);
    notification_answer(notification, -EPERM);
    return true;
}
