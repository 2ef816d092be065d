#include "jail/linux/supervisor/net/shared.h"

#include "base/mem.h"
#include "jail/linux/supervisor/net/socket.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/syscall.h>

/* An address as the command gave it, cut to the longest that an internet socket reads. */
struct given_address {
    union socket_address bytes;
    socklen_t length;
    bool is_internet;
    struct address address;
    uint16_t port;
};

struct net_shared *net_shared_new(const struct gate *gate, struct event_log *log, uint64_t tag)
{
    struct net_shared *shared = mem_alloc(1, sizeof *shared);
    shared->gate = gate;
    shared->log = log;
    held_init(&shared->held, tag);
    return shared;
}

void net_shared_free(struct net_shared **shared)
{
    if (!*shared)
        return;
    held_free(&(*shared)->held);
    strset_free(&(*shared)->destinations);
    free(TAKE(*shared));
}

int net_shared_open(struct net_shared *shared, int family, int type)
{
    auto_fd int fd = socket(family, type | SOCK_CLOEXEC, 0);
    return fd >= 0 && (family == AF_NETLINK || held_add(&shared->held, fd, type == SOCK_STREAM))
               ? fd_take(&fd)
               : -1;
}

/* Returns 0 or an errno. */
static int read_address(const struct notification *notification, uint64_t pointer, uint64_t length,
                        struct given_address *given)
{
    const socklen_t whole = (socklen_t)length;
    *given = (struct given_address){.bytes.v6 = {0}, .length = MIN(whole, sizeof given->bytes)};
    if (whole < sizeof(sa_family_t) || whole > sizeof(struct sockaddr_storage))
        return EINVAL;
    if (!notification_read(notification, pointer, &given->bytes, given->length))
        return errno;
    given->is_internet = address_from_socket(&given->bytes, given->length, &given->address, &given->port);
    const int family = given->bytes.any.sa_family;
    return !given->is_internet && (family == AF_INET || family == AF_INET6) ? EINVAL : 0;
}

/* Returns 0 or an errno. */
static int check_destination(struct net *net, const struct given_address *given)
{
    if (!given->is_internet)
        return EAFNOSUPPORT;
    if (!gate_withholds(&net->gate, &given->address, given->port))
        return 0;
    const struct endpoint target = gate_identify(&net->gate, &given->address, given->port);
    destination_deny(net->log, "", &target);
    return EACCES;
}

static void note_destination(struct net *net, const struct given_address *given)
{
    struct strset *seen = &net->shared->destinations;
    if (address_is_loopback(&given->address) || address_is_wildcard(&given->address) || !given->port ||
        seen->list.count == EGRESS_MOST_NAMES)
        return;
    const struct endpoint target = gate_identify(&net->gate, &given->address, given->port);
    const struct endpoint_text text = endpoint_format(&target);
    if (strset_add(seen, text.text))
        event_log_use(net->log, JAIL_ACTION_CONNECT, text.text);
}

static bool on_connect(struct net *net, const struct notification *notification)
{
    struct given_address given;
    int code = read_address(notification, notification->args[1], notification->args[2], &given);
    if (!code && given.bytes.any.sa_family == AF_UNIX)
        return false;
    /* AF_UNSPEC ends a connection, and what follows it is checked like the first. */
    if (!code && given.bytes.any.sa_family != AF_UNSPEC)
        code = check_destination(net, &given);
    struct held_socket *socket = code ? NULL : held_find(&net->shared->held, notification);
    if (!socket) {
        notification_answer(notification, -(code ?: errno));
        return true;
    }
    if (socket->is_stream && given.is_internet)
        note_destination(net, &given);
    held_connect(&net->shared->held, socket, notification, &given.bytes, given.length);
    return true;
}

static bool on_bind(struct net *net, const struct notification *notification)
{
    struct given_address given;
    read_address(notification, notification->args[1], notification->args[2], &given);
    if (given.bytes.any.sa_family == AF_UNIX)
        return false;
    held_vacate(&net->shared->held, given.port);
    notification_continue(notification);
    return true;
}

static bool on_listen(struct net *net, const struct notification *notification)
{
    if (net_find(net, notification, (int)notification->args[0]))
        return false;
    struct held_socket *socket = held_find(&net->shared->held, notification);
    if (socket && socket->is_stream)
        held_release(&net->shared->held, socket);
    notification_continue(notification);
    return true;
}

/* Until the command has bound a unix socket, the kernel's answer is right for all. */
static bool on_accept_or_name(struct net *net, const struct notification *notification)
{
    if (net->claimed.list.count)
        return false;
    notification_continue(notification);
    return true;
}

/* Returns 0 or an errno. A unix socket of the jail's ignores an address, or refuses it. */
static int check_send(struct net *net, const struct notification *notification, uint64_t pointer,
                      uint64_t length)
{
    struct given_address given;
    if (!pointer || !(socklen_t)length)
        return 0;
    const int code = read_address(notification, pointer, length, &given);
    if (code || given.bytes.any.sa_family == AF_NETLINK)
        return code;
    return given.bytes.any.sa_family == AF_UNIX ? EACCES : check_destination(net, &given);
}

static int check_messages(struct net *net, const struct notification *notification, uint32_t count)
{
    int code = 0;
    for (size_t i = 0; !code && i < MIN(count, IOV_MAX); i++) {
        struct msghdr header;
        code = notification_read(notification, notification->args[1] + i * sizeof(struct mmsghdr), &header,
                                 sizeof header)
                   ? check_send(net, notification, (uintptr_t)header.msg_name, header.msg_namelen)
                   : errno;
    }
    return code;
}

/*
 * Without MSG_FASTOPEN, which no thread can add afterwards, only a datagram goes to the address in a send.
 * That check stops an ordinary program, and not one that changes the address meanwhile.
 */
static bool on_send(struct net *net, const struct notification *notification)
{
    const uint64_t *args = notification->args;
    const int call = notification->call;
    const int code = args[call == SYS_sendmsg ? 2 : 3] & MSG_FASTOPEN ? EOPNOTSUPP
                     : call == SYS_sendto
                         ? check_send(net, notification, args[4], args[5])
                         : check_messages(net, notification, call == SYS_sendmsg ? 1 : (uint32_t)args[2]);
    if (code)
        notification_answer(notification, -code);
    else
        notification_continue(notification);
    return true;
}

/* A pair for packets stands in for one for datagrams, which could send to any unix socket by its address. */
static int give_pair(const struct notification *notification)
{
    const int flags = (int)notification->args[1];
    int ends[2], numbers[2] = {-1, -1};
    if (!notification_write(notification, notification->args[3], numbers, sizeof numbers) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (flags & SOCK_NONBLOCK), 0, ends) < 0)
        return errno;
    auto_fd int first = ends[0];
    auto_fd int second = ends[1];
    const bool given =
        (numbers[0] = notification_add_fd(notification, first, -1, flags & SOCK_CLOEXEC)) >= 0 &&
        (numbers[1] = notification_add_fd(notification, second, -1, flags & SOCK_CLOEXEC)) >= 0 &&
        notification_write(notification, notification->args[3], numbers, sizeof numbers);
    return given ? 0 : errno;
}

bool net_shared_handle(struct net *net, const struct notification *notification)
{
    switch (notification->call) {
    case SYS_connect:
        return on_connect(net, notification);
    case SYS_bind:
        return on_bind(net, notification);
    case SYS_listen:
        return on_listen(net, notification);
    case SYS_accept:
    case SYS_accept4:
    case SYS_getsockname:
        return on_accept_or_name(net, notification);
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
        return on_send(net, notification);
    case SYS_socketpair:
        notification_answer(notification, -give_pair(notification));
        return true;
    default:
        return false;
    }
}
