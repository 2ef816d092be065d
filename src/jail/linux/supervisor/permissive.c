#include "jail/linux/supervisor/permissive.h"

#include "jail/linux/supervisor/net/socket.h"

#include <sys/syscall.h>

/* UDP stays with the supervisor, which answers names. */
static bool is_real(const struct notification *notification)
{
    const int family = (int)notification->args[0],
              type = (int)notification->args[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    return family == AF_UNIX || (family == AF_NETLINK && (int)notification->args[2] == 0) ||
           ((family == AF_INET || family == AF_INET6) && type == SOCK_STREAM);
}

/* A connect that leaves the machine needs the relay, so its socket is exchanged for one of the relay's. */
static bool hand_to_relay(struct net *net, const struct notification *notification)
{
    struct sockaddr_storage given = {0};
    struct address address;
    uint16_t port;
    const size_t length = (uint32_t)notification->args[2];
    if (length > sizeof given || !notification_read(notification, notification->args[1], &given, length) ||
        !address_from_socket(&given, length, &address, &port))
        return false;
    const struct endpoint target = gate_identify(&net->gate, &address, port);
    if (gate_reach(&net->gate, &target) == GATE_CLOSED && address_is_loopback(&address) &&
        !net_is_proxy(net, &address, port))
        return false;
    const int number = (int)notification->args[0], flags = notification_fd_flags(notification, number);
    auto_fd int fd = net_open(net, given.ss_family, true);
    return fd >= 0 && fcntl(fd, F_SETFL, flags & O_NONBLOCK) == 0 &&
           notification_add_fd(notification, fd, number, flags & O_CLOEXEC) >= 0;
}

bool permissive_socket_call(struct net *net, const struct notification *notification)
{
    const bool relayed = notification->call == SYS_socket
                             ? !is_real(notification)
                             : net_find(net, notification, (int)notification->args[0]) ||
                                   (notification->call == SYS_connect && hand_to_relay(net, notification));
    if (!relayed)
        notification_continue(notification);
    return !relayed;
}
