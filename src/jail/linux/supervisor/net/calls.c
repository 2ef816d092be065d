/*
 * The trapped socket calls. The kernel never gets to run a socket, connect or bind. The others it may run,
 * since on a connected unix pair they can reach nothing new.
 */
#include "base/str.h"
#include "egress/dns.h"
#include "jail/linux/supervisor/net/socket.h"

#include <linux/netlink.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/un.h>

enum {
    SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
    FIRST_LOCAL_PORT = 49152,
};

/* The C library tries these daemons on its own, and does without them. */
static const char *const routine_sockets[] = {"/var/run/nscd/",      "/run/nscd/",  "/run/systemd/userdb/",
                                              "/var/lib/sss/pipes/", "/run/uuidd/", "/dev/log"};

/* An address argument, copied. */
struct given {
    union {
        struct sockaddr_storage storage;
        struct sockaddr_un local;
    };
    size_t length;
    struct address address;
    uint16_t port;
};

/* Returns 0 or an errno. */
static int read_given(const struct notification *notification, int argument, struct given *given)
{
    *given = (struct given){.length = (uint32_t)notification->args[argument + 1]};
    if (given->length < sizeof(sa_family_t) || given->length > sizeof given->storage)
        return EINVAL;
    if (!notification_read(notification, notification->args[argument], &given->storage, given->length))
        return errno;
    const int family = given->storage.ss_family;
    if (family == AF_UNIX || family == AF_UNSPEC ||
        address_from_socket(&given->storage, given->length, &given->address, &given->port))
        return 0;
    return family == AF_INET || family == AF_INET6 ? EINVAL : EAFNOSUPPORT;
}

static int refuse_unix(struct net *net, const struct given *given)
{
    const char *path = given->local.sun_path;
    const bool is_abstract = path[0] == '\0';
    for (size_t i = 0; i < COUNT_OF(routine_sockets); i++)
        if (str_starts(path, routine_sockets[i]))
            return ENOENT;
    auto_free char *target = str_format("unix://%s%.*s", is_abstract ? "@" : "",
                                        (int)sizeof given->local.sun_path - is_abstract, path + is_abstract);
    event_log_denial(net->log, JAIL_ACTION_CONNECT, target);
    return EACCES;
}

static struct net_socket *find_emulated(const struct net *net, const struct notification *notification)
{
    struct net_socket *socket = net_find(net, notification, (int)notification->args[0]);
    return socket && socket->family != AF_UNIX ? socket : NULL;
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
    auto_fd int fd = net_open(net, family, type == SOCK_STREAM);
    if (fd < 0 || (flags & SOCK_NONBLOCK && fcntl(fd, F_SETFL, O_NONBLOCK) < 0))
        notification_answer(notification, -errno);
    else
        notification_answer_fd(notification, fd, flags & SOCK_CLOEXEC);
}

static void on_connect(struct net *net, const struct notification *notification)
{
    struct net_socket *socket = find_emulated(net, notification);
    struct given given;
    const int code = read_given(notification, 1, &given);
    if (code) {
        notification_answer(notification, -code);
    } else if (given.storage.ss_family == AF_UNIX) {
        notification_answer(notification, -refuse_unix(net, &given));
    } else if (!socket) {
        notification_answer(notification, -EACCES);
    } else if (socket->is_stream) {
        net_stream_connect(net, socket, notification, &given.address, given.port);
        net_step(net, socket);
    } else {
        /* It sends nothing, and resolvers do it to any address just to learn their route. */
        socket->state = given.storage.ss_family == AF_UNSPEC ? NET_UNCONNECTED : NET_CONNECTED;
        socket->peer = given.address;
        socket->peer_port = given.port;
        notification_answer(notification, 0);
    }
}

/* Clients bind before they connect or send. It has no effect, and listen is refused. */
static void on_bind(struct net *net, const struct notification *notification)
{
    notification_answer(notification, find_emulated(net, notification) ? 0 : -EACCES);
}

static void on_listen(struct net *net, const struct notification *notification)
{
    event_log_denial(net->log, JAIL_ACTION_CONNECT, "listen://");
    notification_answer(notification, -EACCES);
}

static void on_name(struct net *net, const struct notification *notification)
{
    const struct net_socket *socket = find_emulated(net, notification);
    if (!socket) {
        notification_continue(notification);
        return;
    }
    const bool of_peer = notification->call == SYS_getpeername;
    if (socket->family == AF_NETLINK) {
        const struct sockaddr_nl name = {.nl_family = AF_NETLINK, .nl_pid = of_peer ? 0 : NET_NETLINK_PORT};
        notification_answer(notification, -notification_write_sized(notification, 1, &name, sizeof name));
        return;
    }
    const struct address own =
        socket->family == AF_INET ? address_v4(INADDR_LOOPBACK) : (struct address){{[15] = 1}};
    const uint16_t port = of_peer ? socket->peer_port : (uint16_t)(FIRST_LOCAL_PORT + socket->slot);
    union socket_address name;
    const socklen_t length = address_to_socket(of_peer ? &socket->peer : &own, port, socket->family, &name);
    notification_answer(notification, of_peer && socket->state != NET_CONNECTED
                                          ? -ENOTCONN
                                          : -notification_write_sized(notification, 1, &name, length));
}

static void on_getsockopt(struct net *net, const struct notification *notification)
{
    const bool wants_error =
        (int)notification->args[1] == SOL_SOCKET && (int)notification->args[2] == SO_ERROR;
    const struct net_socket *socket = wants_error ? find_emulated(net, notification) : NULL;
    if (socket && socket->failure)
        notification_answer(notification, -notification_write_sized(notification, 3, &socket->failure,
                                                                    sizeof socket->failure));
    else
        notification_continue(notification);
}

/* Most options mean nothing here, but clients stop if they fail. The kernel sees only the plainest. */
static void on_setsockopt(struct net *net, const struct notification *notification)
{
    static const int plain[] = {SO_KEEPALIVE, SO_RCVTIMEO, SO_REUSEADDR, SO_SNDTIMEO};
    (void)net;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if ((int)notification->args[1] == SOL_SOCKET && (int)notification->args[2] == plain[i]) {
            notification_continue(notification);
            return;
        }
    }
    notification_answer(notification, 0);
}

/* Only for the report, and for a plain error: the kernel ignores the address. */
static void on_sendto(struct net *net, const struct notification *notification)
{
    struct given given;
    if (read_given(notification, 4, &given) != 0 || given.port == DNS_PORT) {
        notification_continue(notification);
    } else if (given.storage.ss_family == AF_UNIX) {
        notification_answer(notification, -refuse_unix(net, &given));
    } else {
        const struct net_socket *socket = find_emulated(net, notification);
        const struct endpoint target = gate_identify(&net->gate, &given.address, given.port);
        net_deny(net, socket && socket->is_stream ? "tcp://" : "udp://", &target);
        notification_answer(notification, -EACCES);
    }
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
    struct address sender = socket->peer;
    if (socket->state != NET_CONNECTED)
        address_parse(PROFILE_RESOLVER, &sender);
    union socket_address name;
    static const struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    const bool is_netlink = socket->family == AF_NETLINK;
    const socklen_t length =
        is_netlink ? sizeof kernel : address_to_socket(&sender, DNS_PORT, socket->family, &name);
    if (resolved && header.msg_namelen >= length)
        notification_write(notification, resolved, is_netlink ? (const void *)&kernel : &name, length);
}

static void on_receive(struct net *net, const struct notification *notification)
{
    const struct net_socket *socket = find_emulated(net, notification);
    if (socket && !socket->is_stream)
        write_sender(socket, notification);
    notification_continue(notification);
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
        {SYS_recvmsg, on_receive},       {SYS_listen, on_listen},
    };
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (handlers[i].call == notification->call) {
            handlers[i].handle(net, notification);
            return;
        }
    }
    notification_answer(notification, -EACCES);
}
