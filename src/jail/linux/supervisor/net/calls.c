/*
 * The trapped socket calls, less those that shared.h takes. The kernel never gets to run a socket, connect,
 * bind or listen. The others it may run, since on a connected unix pair they can reach nothing new.
 */
#include "base/str.h"
#include "egress/dns.h"
#include "jail/linux/supervisor/net/shared.h"
#include "jail/linux/supervisor/net/socket.h"
#include "jail/linux/supervisor/net/unix_outside.h"

#include <linux/netlink.h>
#include <sys/syscall.h>

enum {
    SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
};

static const char *const routine_sockets[] = {"/var/run/nscd/",      "/run/nscd/",  "/run/systemd/userdb/",
                                              "/var/lib/sss/pipes/", "/run/uuidd/", "/dev/log"};

bool net_is_routine_socket(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(routine_sockets); i++)
        if (str_starts(path, routine_sockets[i]))
            return true;
    return false;
}

static int read_name(const struct notification *notification, int argument, struct net_name *name,
                     int *family)
{
    return net_name_read(notification, notification->args[argument], notification->args[argument + 1], name,
                         family);
}

/* Returns the errno. The command may yet bind an abstract name itself; trap_unix_sockets.c has the others. */
static int refuse_unix(struct net *net, const struct net_name *name)
{
    auto_free char *target = net_place(NULL, name);
    if (net_is_routine_socket(target + sizeof "unix://" - 1))
        return ENOENT;
    if (name->path[0]) {
        event_log_denial(net->log, JAIL_ACTION_CONNECT, target);
        return EACCES;
    }
    if (!net->shared || unix_outside_has_abstract(name->path + 1))
        net_refuse(net, target, target);
    return ECONNREFUSED;
}

static struct net_socket *find_socket(const struct net *net, const struct notification *notification)
{
    return net_find(net, notification, (int)notification->args[0]);
}

/* Returns 0 or an errno. */
static int check_kind(int family, int type, int protocol)
{
    if (family == AF_NETLINK)
        return (type == SOCK_RAW || type == SOCK_DGRAM) && protocol == NETLINK_ROUTE ? 0 : EPROTONOSUPPORT;
    if (family != AF_INET && family != AF_INET6 && family != AF_UNIX)
        return EAFNOSUPPORT;
    if (type != SOCK_STREAM && type != SOCK_DGRAM)
        return EPROTONOSUPPORT;
    return protocol == 0 || protocol == (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP) ? 0
                                                                                          : EPROTONOSUPPORT;
}

static void on_socket(struct net *net, const struct notification *notification)
{
    const int family = (int)notification->args[0], flags = (int)notification->args[1],
              type = flags & ~SOCKET_FLAGS;
    const int code = check_kind(family, type, (int)notification->args[2]);
    if (code) {
        notification_answer(notification, -code);
        return;
    }
    auto_fd int fd = net->shared && family != AF_UNIX ? net_shared_open(net->shared, family, type)
                                                      : net_open(net, family, type == SOCK_STREAM);
    if (fd < 0 || (flags & SOCK_NONBLOCK && fcntl(fd, F_SETFL, O_NONBLOCK) < 0))
        notification_answer(notification, -errno);
    else
        notification_answer_fd(notification, fd, flags & SOCK_CLOEXEC);
}

static void connect_stream(struct net *net, struct net_socket *socket,
                           const struct notification *notification, const struct net_name *name)
{
    if (socket->fd < 0 || socket->state == NET_LISTENING || socket->state == NET_QUEUED) {
        notification_answer(notification, -EISCONN);
    } else if (socket->state != NET_UNCONNECTED || !net_connect_own(net, socket, notification, name)) {
        net_stream_connect(net, socket, notification, name);
        net_step(net, socket);
    }
}

/* It sends nothing, and resolvers do it to any address just to learn their route. */
static int connect_datagram(struct net *net, struct net_socket *socket, const struct net_name *name,
                            int family)
{
    socket->state = family == AF_UNSPEC ? NET_UNCONNECTED : NET_CONNECTED;
    socket->peer = *name;
    if (!socket->has_own_peers)
        socket->own = net_no_name(socket->family);
    socket->has_own_peers |= net_datagram_is_own(net, socket, name);
    return family == AF_UNSPEC ? 0 : net_bind_for(net, socket, &name->address);
}

static void on_connect(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    struct net_name name;
    int family;
    const int code = read_name(notification, 1, &name, &family);
    if (code) {
        notification_answer(notification, -code);
    } else if (family == AF_UNIX) {
        if (!net_is_new_unix_stream(socket) || !net_connect_own(net, socket, notification, &name))
            notification_answer(notification, -refuse_unix(net, &name));
    } else if (!net_is_internet(socket)) {
        notification_answer(notification, -EACCES);
    } else if (net->proxy && (!socket->is_stream || socket->state == NET_UNCONNECTED) &&
               net_by_proxy_connect(net, socket, notification, &name)) {
        return;
    } else if (socket->is_stream) {
        connect_stream(net, socket, notification, &name);
    } else {
        notification_answer(notification, -connect_datagram(net, socket, &name, family));
    }
}

/* Returns 0 or an errno. */
static int bind_given(struct net *net, struct net_socket *socket, const struct notification *notification)
{
    struct net_name name;
    int family;
    const int code = read_name(notification, 1, &name, &family);
    if (code || family != socket->family)
        return code ?: EINVAL;
    if (family == AF_UNIX && (!socket->is_stream || name.path[0])) {
        auto_free char *target = net_place(NULL, &name);
        event_log_denial(net->log, JAIL_ACTION_CONNECT, target);
        return EACCES;
    }
    return net->proxy && family != AF_UNIX ? EPERM : net_bind(net, socket, &name);
}

static void on_bind(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    notification_answer(notification, !socket ? -EACCES
                                      : socket->family == AF_NETLINK
                                          ? 0
                                          : -bind_given(net, socket, notification));
}

static void on_listen(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    notification_answer(notification, socket ? -net_listen(net, socket) : -EINVAL);
}

static void on_accept(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    if (socket && socket->state == NET_LISTENING)
        net_try(net, socket, notification, net_accept, true);
    else
        notification_continue(notification);
}

static void on_name(struct net *net, const struct notification *notification)
{
    const struct net_socket *socket = find_socket(net, notification);
    const bool of_peer = notification->call == SYS_getpeername;
    if (!socket) {
        notification_continue(notification);
    } else if (socket->family == AF_NETLINK) {
        const struct sockaddr_nl name = {.nl_family = AF_NETLINK, .nl_pid = of_peer ? 0 : NET_NETLINK_PORT};
        notification_answer(notification, -notification_write_sized(notification, 1, &name, sizeof name));
    } else if (of_peer && socket->state != NET_CONNECTED && socket->state != NET_QUEUED) {
        notification_answer(notification, -ENOTCONN);
    } else {
        notification_answer(
            notification,
            -net_name_write(notification, 1, of_peer ? &socket->peer : &socket->own, socket->family));
    }
}

static void on_getsockopt(struct net *net, const struct notification *notification)
{
    const struct net_socket *socket = find_socket(net, notification);
    int value;
    if (socket && net_option_get(socket, (int)notification->args[1], (int)notification->args[2], &value))
        notification_answer(notification, -notification_write_sized(notification, 3, &value, sizeof value));
    else
        notification_continue(notification);
}

/* Most options mean nothing here, but clients stop if they fail. The kernel sees only the plainest. */
static void on_setsockopt(struct net *net, const struct notification *notification)
{
    static const int plain[] = {SO_KEEPALIVE, SO_RCVTIMEO, SO_REUSEADDR, SO_SNDTIMEO};
    struct net_socket *socket = find_socket(net, notification);
    if (socket)
        net_option_note(socket, notification);
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if ((int)notification->args[1] == SOL_SOCKET && (int)notification->args[2] == plain[i]) {
            notification_continue(notification);
            return;
        }
    }
    notification_answer(notification, 0);
}

/* A refusal is only for the report, and for a plain error: the kernel ignores the address. */
static void on_sendto(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    struct net_name name;
    int family;
    if (socket && net_datagram_send(net, socket, notification))
        return;
    if (read_name(notification, 4, &name, &family) != 0 || name.port == DNS_PORT) {
        notification_continue(notification);
    } else if (family == AF_UNIX) {
        notification_answer(notification, -refuse_unix(net, &name));
    } else {
        const struct endpoint target = gate_identify(&net->gate, &name.address, name.port);
        destination_deny(net->log, socket && socket->is_stream ? "tcp://" : "udp://", &target);
        notification_answer(notification, -EACCES);
    }
}

static void on_sendmsg(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    if (notification->args[notification->call == SYS_sendmsg ? 2 : 3] & MSG_FASTOPEN)
        notification_answer(notification, -EACCES);
    else if (!socket || !net_datagram_send(net, socket, notification))
        notification_continue(notification);
}

/*
 * Resolvers check who sent a reply. Our end has no name, so the kernel writes no sender, and leaves in place
 * the one that is written here first.
 */
static void write_sender(const struct net_socket *socket, const struct notification *notification)
{
    struct msghdr header = {0};
    uint64_t resolved = notification->args[4];
    if (notification->call == SYS_recvfrom) {
        if (!notification_read(notification, notification->args[5], &header.msg_namelen,
                               sizeof header.msg_namelen))
            return;
    } else {
        if (!notification_read(notification, notification->args[1], &header, sizeof header))
            return;
        resolved = (uintptr_t)header.msg_name;
    }
    const struct net_name sender = net_datagram_resolver(socket);
    union socket_address name;
    static const struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    const bool is_netlink = socket->family == AF_NETLINK;
    const socklen_t length =
        is_netlink ? sizeof kernel : address_to_socket(&sender.address, sender.port, socket->family, &name);
    if (resolved && header.msg_namelen >= length)
        notification_write(notification, resolved, is_netlink ? (const void *)&kernel : &name, length);
}

static void on_receive(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_socket(net, notification);
    const uint64_t flags = notification->args[notification->call == SYS_recvfrom ? 3 : 2];
    if (socket && socket->has_own_peers && socket->theirs >= 0 && !(flags & MSG_ERRQUEUE)) {
        net_try(net, socket, notification, net_datagram_receive, !(flags & MSG_DONTWAIT));
        return;
    }
    if (socket && !socket->is_stream && socket->family != AF_UNIX)
        write_sender(socket, notification);
    notification_continue(notification);
}

static void on_ioctl(struct net *net, const struct notification *notification)
{
    notification_answer(notification,
                        find_socket(net, notification) ? -net_interfaces_ioctl(notification) : -ENOTTY);
}

void net_handle(struct net *net, const struct notification *notification)
{
    static const struct {
        int call;
        void (*handle)(struct net *net, const struct notification *notification);
    } handlers[] = {
        {SYS_socket, on_socket},         {SYS_connect, on_connect},  {SYS_bind, on_bind},
        {SYS_getsockname, on_name},      {SYS_getpeername, on_name}, {SYS_getsockopt, on_getsockopt},
        {SYS_setsockopt, on_setsockopt}, {SYS_sendto, on_sendto},    {SYS_recvfrom, on_receive},
        {SYS_recvmsg, on_receive},       {SYS_listen, on_listen},    {SYS_accept, on_accept},
        {SYS_accept4, on_accept},        {SYS_sendmsg, on_sendmsg},  {SYS_sendmmsg, on_sendmsg},
        {SYS_ioctl, on_ioctl},
    };
    if (net->shared && net_shared_handle(net, notification))
        return;
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (handlers[i].call == notification->call) {
            handlers[i].handle(net, notification);
            return;
        }
    }
    notification_answer(notification, -EACCES);
}
