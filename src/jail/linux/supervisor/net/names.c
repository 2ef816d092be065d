/* The addresses of the command's sockets: who has which, and who is reached at which. */
#include "jail/linux/supervisor/net/socket.h"

#include <stddef.h>
#include <string.h>

/* Above the ports that Linux hands out, so that a server of the machine's seldom has the same. */
enum {
    FIRST_FREE_PORT = 61000,
    FREE_PORTS = UINT16_MAX + 1 - FIRST_FREE_PORT,
    PATH_START = offsetof(struct sockaddr_un, sun_path),
};

int net_name_read(const struct notification *notification, uint64_t address, uint64_t length,
                  struct net_name *name, int *family)
{
    union {
        struct sockaddr_storage storage;
        struct sockaddr_un local;
    } given = {0};
    const size_t size = (uint32_t)length;
    *name = (struct net_name){0};
    if (size < sizeof(sa_family_t) || size > sizeof given.storage)
        return EINVAL;
    if (!notification_read(notification, address, &given, size))
        return errno;
    *family = given.storage.ss_family;
    if (*family == AF_UNIX) {
        if (size > sizeof given.local)
            return EINVAL;
        const char *path = given.local.sun_path;
        name->path_length = path[0] ? strnlen(path, size - PATH_START) : size - PATH_START;
        memcpy(name->path, path, name->path_length);
        return 0;
    }
    if (*family == AF_UNSPEC || address_from_socket(&given, size, &name->address, &name->port))
        return 0;
    return *family == AF_INET || *family == AF_INET6 ? EINVAL : EAFNOSUPPORT;
}

int net_name_write(const struct notification *notification, int argument, const struct net_name *name,
                   int family)
{
    if (family != AF_UNIX) {
        union socket_address written;
        const socklen_t length = address_to_socket(&name->address, name->port, family, &written);
        return notification_write_sized(notification, argument, &written, length);
    }
    struct sockaddr_un written = {.sun_family = AF_UNIX};
    memcpy(written.sun_path, name->path, name->path_length);
    const bool ends_in_nul = name->path[0] && name->path_length < sizeof name->path;
    return notification_write_sized(notification, argument, &written,
                                    (socklen_t)(PATH_START + name->path_length + ends_in_nul));
}

static bool same_address(const struct address *a, const struct address *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool net_is_own_address(const struct address *address)
{
    return address_is_loopback(address) || address_is_wildcard(address) ||
           (address_is_v4(address) && address_low_bits(address) == NET_OWN_ADDRESS);
}

static struct address loopback_like(const struct address *address)
{
    return address_is_v4(address) ? address_v4(INADDR_LOOPBACK) : (struct address){{[15] = 1}};
}

struct address net_destination(const struct address *address)
{
    return address_is_wildcard(address) ? loopback_like(address) : *address;
}

struct net_name net_no_name(int family)
{
    return family == AF_INET ? (struct net_name){.address = address_v4(INADDR_ANY)} : (struct net_name){0};
}

bool net_has_name(const struct net_socket *socket)
{
    return socket->own.port || socket->own.path_length;
}

static bool covers(const struct net_socket *socket, const struct net_name *name)
{
    const struct net_name *own = &socket->own;
    if (socket->family == AF_UNIX && (own->path[0] || name->path[0]))
        return own->file && own->file == name->file && own->device == name->device;
    if (socket->family == AF_UNIX)
        return own->path_length == name->path_length && memcmp(own->path, name->path, own->path_length) == 0;
    if (own->port != name->port)
        return false;
    if (!address_is_wildcard(&own->address))
        return same_address(&own->address, &name->address);
    return address_is_v4(&name->address) ? !socket->is_v6_only : !address_is_v4(&own->address);
}

/* Whether `other` has a name of the kind that `socket` can have or reach. */
static bool is_alike(const struct net_socket *socket, const struct net_socket *other)
{
    return other && net_has_name(other) && other->is_stream == socket->is_stream &&
           (other->family == AF_UNIX) == (socket->family == AF_UNIX);
}

static bool may_share(const struct net_socket *socket, const struct net_socket *other)
{
    return socket->family != AF_UNIX &&
           ((socket->reuses_port && other->reuses_port) ||
            (socket->reuses_address && other->reuses_address && other->state != NET_LISTENING));
}

bool net_name_is_taken(struct net *net, const struct net_socket *socket)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++) {
        const struct net_socket *other = net->sockets[slot];
        if (other != socket && is_alike(socket, other) && !may_share(socket, other) &&
            (covers(other, &socket->own) || covers(socket, &other->own)) && net_is_open(net, other))
            return true;
    }
    return false;
}

/* A port that the user has granted on the machine's loopback is left to the machine. */
static uint16_t free_port(struct net *net)
{
    for (size_t tries = 0; tries < FREE_PORTS; tries++) {
        const uint16_t port = (uint16_t)(FIRST_FREE_PORT + net->ports_given++ % FREE_PORTS);
        const struct address loopback = address_v4(INADDR_LOOPBACK);
        const struct endpoint machine = gate_identify(&net->gate, &loopback, port);
        bool is_free = gate_reach(&net->gate, &machine) == GATE_CLOSED;
        for (size_t slot = 0; is_free && slot < EGRESS_MOST_SOCKETS; slot++)
            is_free = !net->sockets[slot] || net->sockets[slot]->own.port != port;
        if (is_free)
            return port;
    }
    return 0;
}

/* A new file may have the number of one that was removed. */
static void forget_file(struct net *net, const struct net_name *name)
{
    for (size_t slot = 0; name->file && slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot] && net->sockets[slot]->family == AF_UNIX && covers(net->sockets[slot], name))
            net->sockets[slot]->own.file = 0;
}

int net_bind(struct net *net, struct net_socket *socket, const struct net_name *name)
{
    const bool is_unix = socket->family == AF_UNIX;
    if (net_has_name(socket) || socket->state != NET_UNCONNECTED || (is_unix && !name->path_length))
        return EINVAL;
    if (!is_unix && !net_is_own_address(&name->address))
        return EADDRNOTAVAIL;
    forget_file(net, name);
    const struct net_name before = socket->own;
    socket->own = *name;
    if (!is_unix && !name->port)
        socket->own.port = free_port(net);
    if (!net_has_name(socket) || net_name_is_taken(net, socket)) {
        socket->own = before;
        return EADDRINUSE;
    }
    auto_free char *place = net_place(socket, &socket->own);
    net_claim(net, place);
    socket->has_own_peers = !socket->is_stream;
    return 0;
}

int net_bind_for(struct net *net, struct net_socket *socket, const struct address *peer)
{
    if (address_is_wildcard(&socket->own.address))
        socket->own.address = loopback_like(peer);
    if (!socket->own.port)
        socket->own.port = free_port(net);
    return socket->own.port ? 0 : EADDRNOTAVAIL;
}

/* A socket that is bound to the very address comes before one with a wildcard. */
struct net_socket *net_find_receiver(struct net *net, const struct net_socket *from,
                                     const struct net_name *to)
{
    struct net_socket *found = NULL;
    if (from->family != AF_UNIX && !net_is_own_address(&to->address))
        return NULL;
    struct net_name reached = *to;
    reached.address = net_destination(&to->address);
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++) {
        struct net_socket *other = net->sockets[slot];
        if (is_alike(from, other) && (other->state == NET_LISTENING || other->has_own_peers) &&
            covers(other, &reached) && (!found || address_is_wildcard(&found->own.address)) &&
            net_is_open(net, other))
            found = other;
    }
    return found;
}
