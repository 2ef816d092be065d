/*
 * The command's listening sockets. A listener polls readable since we write it a byte for each connection in
 * its queue, and take that byte back at the accept. The connection then runs without us.
 */
#include "base/mem.h"
#include "jail/linux/supervisor/net/socket.h"

#include <sys/epoll.h>
#include <sys/syscall.h>

enum {
    BUFFER_BYTES = 1 << 20, /* or as much as the system permits */
    ENDS_BETWEEN_SWEEPS = 512,
};

int net_listen(struct net *net, struct net_socket *socket)
{
    if (!socket->is_stream)
        return EOPNOTSUPP;
    if (net->proxy && net_is_internet(socket))
        return EPERM;
    if (socket->state != NET_UNCONNECTED)
        return socket->state == NET_LISTENING ? 0 : EINVAL;
    const struct net_name anywhere = socket->own;
    const int code = !net_has_name(socket)            ? net_bind(net, socket, &anywhere)
                     : net_name_is_taken(net, socket) ? EADDRINUSE
                                                      : 0;
    if (!code)
        socket->state = NET_LISTENING;
    return code;
}

/* The connection runs without the loop from now on. */
static void let_go(const struct net *net, struct net_socket *socket)
{
    const int size = BUFFER_BYTES;
    setsockopt(socket->theirs, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    fd_close(&socket->theirs);
    net_stream_unplug(socket);
    epoll_ctl(net->epoll, EPOLL_CTL_DEL, socket->fd, NULL);
}

/* Returns 0 or an errno. */
static int join_queue(struct net *net, struct net_socket *socket, const struct net_socket *listener,
                      const struct net_name *name)
{
    const bool is_unix = socket->family == AF_UNIX;
    const struct address reached = net_destination(&name->address);
    const int code = is_unix ? 0 : net_bind_for(net, socket, &reached);
    if (code)
        return code;
    if (send(listener->fd, "", 1, MSG_NOSIGNAL) < 0)
        return ECONNREFUSED;
    socket->peer = is_unix ? listener->own : (struct net_name){.address = reached, .port = name->port};
    socket->state = NET_QUEUED;
    socket->listener = listener;
    socket->number = net->connections_queued++;
    let_go(net, socket);
    return 0;
}

bool net_connect_own(struct net *net, struct net_socket *socket, const struct notification *notification,
                     const struct net_name *name)
{
    struct net_socket *listener = net_find_receiver(net, socket, name);
    if (!listener)
        return false;
    notification_answer(notification, -join_queue(net, socket, listener, name));
    net_wake(net, listener);
    return true;
}

static struct net_socket *first_in_queue(const struct net *net, const struct net_socket *listener)
{
    struct net_socket *first = NULL;
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++) {
        struct net_socket *socket = net->sockets[slot];
        if (socket && socket->listener == listener && (!first || socket->number < first->number))
            first = socket;
    }
    return first;
}

static void add_end(struct net *net, ino_t inode, int family, const struct net_name *own,
                    const struct net_name *peer)
{
    *MEM_APPEND(net->ends, net->end_count) = (struct net_socket){.fd = -1,
                                                                 .theirs = -1,
                                                                 .answer = -1,
                                                                 .inode = inode,
                                                                 .family = family,
                                                                 .is_stream = true,
                                                                 .state = NET_CONNECTED,
                                                                 .own = *own,
                                                                 .peer = *peer};
}

static bool has_room_for_ends(struct net *net)
{
    if (net->end_count >= net->ends_at_sweep + ENDS_BETWEEN_SWEEPS ||
        net->end_count >= EGRESS_MOST_OWN_ENDS) {
        net_sweep(net);
        if (net->end_count >= EGRESS_MOST_OWN_ENDS)
            net_sweep(net); /* an end is forgotten only when two have missed it */
        net->ends_at_sweep = net->end_count;
    }
    return net->end_count < EGRESS_MOST_OWN_ENDS;
}

void net_connect_proxy(struct net *net, struct net_socket *socket, const struct notification *notification,
                       const struct net_name *name)
{
    const int code = has_room_for_ends(net) ? net_bind_for(net, socket, &name->address) : ENFILE;
    if (!code) {
        let_go(net, socket);
        add_end(net, socket->inode, socket->family, &socket->own, name);
        proxy_server_adopt(net->proxy, fd_take(&socket->fd));
        net_forget(net, socket);
    }
    notification_answer(notification, -code);
}

/* Returns the new descriptor's number, or a negated errno. */
static int hand_over(struct net *net, const struct net_socket *listener, const struct net_socket *client,
                     const struct notification *notification)
{
    const int flags = notification->call == SYS_accept4 ? (int)notification->args[3] : 0;
    if (flags & ~(SOCK_NONBLOCK | SOCK_CLOEXEC))
        return -EINVAL;
    if (!has_room_for_ends(net))
        return -ENFILE;
    const int code =
        notification->args[1] ? net_name_write(notification, 1, &client->own, listener->family) : 0;
    struct stat status;
    if (code || fstat(client->fd, &status) < 0 ||
        fcntl(client->fd, F_SETFL, flags & SOCK_NONBLOCK ? O_NONBLOCK : 0) < 0)
        return -(code ?: errno);
    const int number = notification_add_fd(notification, client->fd, -1, flags & SOCK_CLOEXEC);
    if (number < 0)
        return -errno;
    add_end(net, client->inode, client->family, &client->own, &client->peer);
    add_end(net, status.st_ino, listener->family, &client->peer, &client->own);
    return number;
}

bool net_accept(struct net *net, struct net_socket *socket, const struct notification *notification)
{
    struct net_socket *client = first_in_queue(net, socket);
    if (!client)
        return false;
    const int reply = hand_over(net, socket, client, notification);
    char byte;
    if (reply >= 0) {
        recv(socket->theirs, &byte, 1, MSG_DONTWAIT);
        net_forget(net, client);
    }
    notification_answer(notification, reply);
    return true;
}

void net_listener_end(struct net *net, const struct net_socket *listener)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++) {
        struct net_socket *client = net->sockets[slot];
        if (client && client->listener == listener) {
            client->listener = NULL;
            client->state = NET_FAILED;
            client->failure = ECONNRESET;
            shutdown(client->fd, SHUT_RDWR);
        }
    }
}
