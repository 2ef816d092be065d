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
static int read_given(const struct notice *notice, int argument, struct given *given)
{
    *given = (struct given){.length = (uint32_t)notice->args[argument + 1]};
    if (given->length < sizeof(sa_family_t) || given->length > sizeof given->storage)
        return EINVAL;
    if (!notice_read(notice, notice->args[argument], &given->storage, given->length))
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
    jail_events_add(&net->result->denials, JAIL_ACTION_CONNECT, target);
    return EACCES;
}

int net_write_sized(const struct notice *notice, int argument, const void *value, socklen_t length)
{
    socklen_t room;
    return notice_read(notice, notice->args[argument + 1], &room, sizeof room) &&
                   notice_write(notice, notice->args[argument], value, room < length ? room : length) &&
                   notice_write(notice, notice->args[argument + 1], &length, sizeof length)
               ? 0
               : errno;
}

static struct net_socket *find_emulated(const struct net *net, const struct notice *notice)
{
    struct net_socket *socket = net_find(net, notice, (int)notice->args[0]);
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

static void on_socket(struct net *net, const struct notice *notice)
{
    const int family = (int)notice->args[0], flags = (int)notice->args[1], type = flags & ~SOCKET_FLAGS;
    const int code = check_kind(family, type, (int)notice->args[2]);
    if (code) {
        notice_answer(notice, -code);
        return;
    }
    auto_fd int fd = net_open(net, family, type == SOCK_STREAM);
    if (fd < 0 || (flags & SOCK_NONBLOCK && fcntl(fd, F_SETFL, O_NONBLOCK) < 0))
        notice_answer(notice, -errno);
    else
        notice_answer_fd(notice, fd, flags & SOCK_CLOEXEC);
}

static void on_connect(struct net *net, const struct notice *notice)
{
    struct net_socket *socket = find_emulated(net, notice);
    struct given given;
    const int code = read_given(notice, 1, &given);
    if (code) {
        notice_answer(notice, -code);
    } else if (given.storage.ss_family == AF_UNIX) {
        notice_answer(notice, -refuse_unix(net, &given));
    } else if (!socket) {
        notice_answer(notice, -EACCES);
    } else if (socket->is_stream) {
        net_stream_connect(net, socket, notice, &given.address, given.port);
    } else {
        /* It sends nothing, and resolvers do it to any address just to learn their route. */
        socket->state = given.storage.ss_family == AF_UNSPEC ? NET_UNCONNECTED : NET_CONNECTED;
        socket->peer = given.address;
        socket->peer_port = given.port;
        notice_answer(notice, 0);
    }
}

/* Clients bind before they connect or send. It has no effect, and listen is refused. */
static void on_bind(struct net *net, const struct notice *notice)
{
    notice_answer(notice, find_emulated(net, notice) ? 0 : -EACCES);
}

static void on_listen(struct net *net, const struct notice *notice)
{
    jail_events_add(&net->result->denials, JAIL_ACTION_CONNECT, "listen://");
    notice_answer(notice, -EACCES);
}

static void on_name(struct net *net, const struct notice *notice)
{
    const struct net_socket *socket = find_emulated(net, notice);
    if (!socket) {
        notice_continue(notice);
        return;
    }
    const bool of_peer = notice->call == SYS_getpeername;
    if (socket->family == AF_NETLINK) {
        const struct sockaddr_nl name = {.nl_family = AF_NETLINK, .nl_pid = of_peer ? 0 : NET_NETLINK_PORT};
        notice_answer(notice, -net_write_sized(notice, 1, &name, sizeof name));
        return;
    }
    const struct address own =
        socket->family == AF_INET ? address_v4(INADDR_LOOPBACK) : (struct address){{[15] = 1}};
    const uint16_t port = of_peer ? socket->peer_port : (uint16_t)(FIRST_LOCAL_PORT + socket->slot);
    union socket_address name;
    const socklen_t length = address_to_socket(of_peer ? &socket->peer : &own, port, socket->family, &name);
    notice_answer(notice, of_peer && socket->state != NET_CONNECTED
                              ? -ENOTCONN
                              : -net_write_sized(notice, 1, &name, length));
}

static void on_getsockopt(struct net *net, const struct notice *notice)
{
    const bool wants_error = (int)notice->args[1] == SOL_SOCKET && (int)notice->args[2] == SO_ERROR;
    const struct net_socket *socket = wants_error ? find_emulated(net, notice) : NULL;
    if (socket && socket->failure)
        notice_answer(notice, -net_write_sized(notice, 3, &socket->failure, sizeof socket->failure));
    else
        notice_continue(notice);
}

/* Most options mean nothing here, but clients stop if they fail. The kernel sees only the plainest. */
static void on_setsockopt(struct net *net, const struct notice *notice)
{
    static const int plain[] = {SO_KEEPALIVE, SO_RCVTIMEO, SO_REUSEADDR, SO_SNDTIMEO};
    (void)net;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if ((int)notice->args[1] == SOL_SOCKET && (int)notice->args[2] == plain[i]) {
            notice_continue(notice);
            return;
        }
    }
    notice_answer(notice, 0);
}

/* Only for the report, and for a plain error: the kernel ignores the address. */
static void on_sendto(struct net *net, const struct notice *notice)
{
    struct given given;
    if (read_given(notice, 4, &given) != 0 || given.port == DNS_PORT) {
        notice_continue(notice);
    } else if (given.storage.ss_family == AF_UNIX) {
        notice_answer(notice, -refuse_unix(net, &given));
    } else {
        const struct net_socket *socket = find_emulated(net, notice);
        const struct endpoint target = gate_identify(&net->gate, &given.address, given.port);
        net_deny(net, socket && socket->is_stream ? "tcp://" : "udp://", &target);
        notice_answer(notice, -EACCES);
    }
}

/*
 * Resolvers check who sent a reply. Our end has no name, so the kernel writes no sender, and leaves in place
 * the one that is written here first.
 */
static void write_sender(const struct net_socket *socket, const struct notice *notice)
{
    struct msghdr header = {0};
    uint64_t place = notice->args[4];
    if (notice->call == SYS_recvfrom) {
        if (!notice_read(notice, notice->args[5], &header.msg_namelen, sizeof header.msg_namelen))
            return;
    } else {
        if (!notice_read(notice, notice->args[1], &header, sizeof header))
            return;
        place = (uintptr_t)header.msg_name;
    }
    struct address sender = socket->peer;
    if (socket->state != NET_CONNECTED)
        address_parse(NET_RESOLVER, &sender);
    union socket_address name;
    static const struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    const bool is_netlink = socket->family == AF_NETLINK;
    const socklen_t length =
        is_netlink ? sizeof kernel : address_to_socket(&sender, DNS_PORT, socket->family, &name);
    if (place && header.msg_namelen >= length)
        notice_write(notice, place, is_netlink ? (const void *)&kernel : &name, length);
}

static void on_receive(struct net *net, const struct notice *notice)
{
    const struct net_socket *socket = find_emulated(net, notice);
    if (socket && !socket->is_stream)
        write_sender(socket, notice);
    notice_continue(notice);
}

void net_handle(struct net *net, const struct notice *notice)
{
    static const struct {
        int call;
        void (*handle)(struct net *net, const struct notice *notice);
    } handlers[] = {
        {SYS_socket, on_socket},         {SYS_connect, on_connect},  {SYS_bind, on_bind},
        {SYS_getsockname, on_name},      {SYS_getpeername, on_name}, {SYS_getsockopt, on_getsockopt},
        {SYS_setsockopt, on_setsockopt}, {SYS_sendto, on_sendto},    {SYS_recvfrom, on_receive},
        {SYS_recvmsg, on_receive},       {SYS_listen, on_listen},
    };
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (handlers[i].call == notice->call) {
            handlers[i].handle(net, notice);
            return;
        }
    }
    notice_answer(notice, -EACCES);
}
