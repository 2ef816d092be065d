#include "jail/linux/supervisor/net/socket.h"

#include <sys/epoll.h>

_Static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT && POLLHUP == EPOLLHUP, "poll's events are epoll's");

/* An event carries a slot, not a pointer: one that outlives its socket causes at most a needless step. */
void net_await(const struct net *net, const struct net_socket *socket, struct pollfd wanted)
{
    struct epoll_event event = {(uint32_t)wanted.events | EPOLLONESHOT, {.u64 = socket->slot}};
    if (wanted.events && epoll_ctl(net->epoll, EPOLL_CTL_MOD, wanted.fd, &event) < 0)
        epoll_ctl(net->epoll, EPOLL_CTL_ADD, wanted.fd, &event);
}

struct net_socket *net_find_inode(const struct net *net, ino_t inode)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot] && net->sockets[slot]->inode == inode)
            return net->sockets[slot];
    for (size_t i = net->end_count; i--;)
        if (net->ends[i].inode == inode)
            return &net->ends[i];
    return NULL;
}

struct net_socket *net_find(const struct net *net, const struct notification *notification, int fd)
{
    struct stat status;
    auto_fd int pinned = net->epoll < 0 || fd < 0 ? -1 : notification_pin(notification, fd);
    if (pinned < 0 || fstat(pinned, &status) < 0 || !S_ISSOCK(status.st_mode))
        return NULL;
    struct net_socket *socket = net_find_inode(net, status.st_ino);
    if (socket) {
        socket->holder = notification->thread;
        socket->holder_fd = fd;
    }
    return socket;
}

void net_forget(struct net *net, struct net_socket *socket)
{
    fd_close(&socket->fd);
    fd_close(&socket->theirs);
    net->sockets[socket->slot] = NULL;
    free(socket->senders);
    free(socket);
}

bool net_is_internet(const struct net_socket *socket)
{
    return socket && (socket->family == AF_INET || socket->family == AF_INET6);
}

bool net_is_new_unix_stream(const struct net_socket *socket)
{
    return socket && socket->family == AF_UNIX && socket->is_stream && socket->state == NET_UNCONNECTED;
}
