/* The socket options that a unix pair does not have, or would give another answer for. */
#include "jail/linux/supervisor/net/socket.h"

#include <netinet/tcp.h>
#include <sys/param.h>
#include <sys/time.h>

bool net_option_get(const struct net_socket *socket, int level, int option, int *value)
{
    const bool is_internet = net_is_internet(socket);
    const struct {
        int level, option, value;
        bool applies;
    } options[] = {
        {SOL_SOCKET, SO_ERROR, socket->failure, socket->failure != 0},
        {SOL_SOCKET, SO_ACCEPTCONN, socket->state == NET_LISTENING, true},
        {SOL_SOCKET, SO_DOMAIN, socket->family, true},
        {SOL_SOCKET, SO_PROTOCOL, socket->is_stream ? IPPROTO_TCP : IPPROTO_UDP, is_internet},
        {SOL_SOCKET, SO_REUSEPORT, socket->reuses_port, true},
        {IPPROTO_IPV6, IPV6_V6ONLY, socket->is_v6_only, socket->family == AF_INET6},
        {IPPROTO_TCP, TCP_NODELAY, socket->has_no_delay, is_internet},
        {IPPROTO_IP, IP_TOS, 0, is_internet},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].level == level && options[i].option == option) {
            *value = options[i].value;
            return options[i].applies;
        }
    }
    return false;
}

void net_option_note(struct net_socket *socket, const struct notification *notification)
{
    const int level = (int)notification->args[1], option = (int)notification->args[2];
    const struct {
        int level, option;
        bool *is_on;
    } switches[] = {
        {SOL_SOCKET, SO_REUSEADDR, &socket->reuses_address},
        {SOL_SOCKET, SO_REUSEPORT, &socket->reuses_port},
        {IPPROTO_IPV6, IPV6_V6ONLY, &socket->is_v6_only},
        {IPPROTO_TCP, TCP_NODELAY, &socket->has_no_delay},
    };
    int value;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (switches[i].level == level && switches[i].option == option &&
            notification_read(notification, notification->args[3], &value, sizeof value))
            *switches[i].is_on = value != 0;

    struct timeval time;
    if (level == SOL_SOCKET && option == SO_RCVTIMEO &&
        notification_read(notification, notification->args[3], &time, sizeof time) && time.tv_sec >= 0 &&
        time.tv_usec >= 0 && time.tv_usec < 1000000)
        socket->receive_ms = MIN(time.tv_sec, INT32_MAX) * 1000 + (time.tv_usec + 999) / 1000;
}
