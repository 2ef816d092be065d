/*
 * What the files behind net.h share. No internet socket ever enters the jail. For each that the command asks
 * for, it gets one end of a connected unix pair, on which the kernel ignores or refuses every address. So no
 * race in the emulated calls can send a byte anywhere but to the supervisor.
 */
#pragma once

#include "egress/limits.h"
#include "egress/relay.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/net/net.h"
#include "os/file.h"

enum net_state {
    NET_UNCONNECTED,
    NET_CONNECTING,
    NET_CONNECTED,
    NET_FAILED,
};

struct net_socket {
    size_t slot;
    int fd;      /* our end */
    ino_t inode; /* of the command's end */
    int family;  /* as the command believes */
    bool is_stream;
    enum net_state state;
    struct address peer;
    uint16_t peer_port;

    /* Of a stream. */
    int failure; /* for SO_ERROR */
    bool is_awaited;
    struct notification awaiting; /* a blocking connect */
    int answer;                   /* while connecting: the channel of jail/connector.h. Else -1 */
    struct relay *relay;
    struct endpoint target;
    uint64_t number; /* of the connection, for its record */
    char *error;     /* why it broke, or NULL */
};

struct net {
    struct gate gate;
    struct event_log *log;
    int epoll, timer;
    struct net_socket *sockets[EGRESS_MOST_SOCKETS];
};

enum {
    NET_NETLINK_PORT = 1 /* what each netlink socket believes that it is bound to */
};

/* net.c. Returns the command's end, which the caller closes, or -1 with errno. */
int net_open(struct net *net, int family, bool is_stream);
/* Does what the socket has to do now. It may free it. */
void net_step(struct net *net, struct net_socket *socket);

/* socket.c. NULL if the thread's descriptor is not one that net_open made. */
struct net_socket *net_find(const struct net *net, const struct notification *notification, int fd);
/* Has the socket stepped again, once, when this descriptor is ready. */
void net_await(const struct net *net, const struct net_socket *socket, struct pollfd wanted);
void net_deny(struct net *net, const char *scheme, const struct endpoint *target);

/* stream.c. A step returns false when the socket is finished. */
bool net_stream_prepare(int ours, int theirs);
/* Answers the call, now or later. Step the socket afterwards. */
void net_stream_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                        const struct address *address, uint16_t port);
bool net_stream_step(struct net *net, struct net_socket *socket);
void net_stream_end(const struct net *net, struct net_socket *socket);

/* datagram.c */
bool net_datagram_step(struct net *net, struct net_socket *socket);

/* interfaces.c */
void net_interfaces_reply(const uint8_t *message, size_t length, struct buffer *reply);
