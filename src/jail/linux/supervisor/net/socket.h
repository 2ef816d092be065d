/*
 * What the files behind net.h share. No internet socket ever enters the jail. For each that the command asks
 * for, it gets one end of a connected unix pair, on which the kernel ignores or refuses every address. So no
 * race in the emulated calls can send a byte anywhere but to the supervisor, or to the command itself.
 *
 * The command's own loopback is a table of names. Nothing is bound on the machine: a connection to one of its
 * listeners is made by giving the other end of the client's pair to whoever accepts it.
 *
 * On a shared network all this holds for unix sockets alone. shared.h has the others.
 */
#pragma once

#include "egress/limits.h"
#include "egress/relay.h"
#include "jail/destination.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/net/net.h"
#include "os/file.h"

#include <sys/un.h>

enum net_state {
    NET_UNCONNECTED,
    NET_CONNECTING,
    NET_CONNECTED,
    NET_FAILED,
    NET_LISTENING,
    NET_QUEUED, /* connected to one of the command's listeners, and not yet accepted */
};

/* A socket's address. {0} is none. */
struct net_name {
    struct address address;
    uint16_t port;

    /* Of a unix socket: as the command gave it, and the file that it made unless the name is abstract. */
    char path[sizeof((struct sockaddr_un *)0)->sun_path];
    size_t path_length;
    dev_t device;
    ino_t file;
};

/* Who sent a datagram that is still to be read. */
struct net_sender {
    uint64_t digest; /* of its bytes */
    struct address address;
    uint16_t port;
};

struct net_socket {
    size_t slot;
    int fd;      /* our end; -1 once the command has both */
    ino_t inode; /* of the command's end */
    int family;  /* as the command believes */
    bool is_stream;
    enum net_state state;
    struct net_name own, peer;
    bool reuses_address, reuses_port, is_v6_only, has_no_delay;
    int64_t receive_ms; /* SO_RCVTIMEO, or 0 */

    /* See holders.c. */
    int theirs; /* the command's end, while we may have to read from it. Else -1 */
    pid_t holder;
    int holder_fd;
    unsigned sweeps_missed;

    /* Of a stream. */
    int failure; /* for SO_ERROR */
    bool is_awaited;
    struct notification awaiting; /* a blocking connect */
    int answer;                   /* while connecting: the channel of jail/connector.h. Else -1 */
    struct relay *relay;
    struct endpoint target;
    uint64_t number; /* of the connection: for its record, or its place in a listener's queue */
    char *error;     /* why it broke, or NULL */
    const struct net_socket *listener; /* while it is queued */

    /* Of a datagram socket. */
    bool has_own_peers; /* it may be sent to by the command's other sockets */
    struct net_sender *senders;
    size_t sender_count;
};

/* Answers a call on that socket, or returns false if the call has to wait. */
typedef bool net_attempt(struct net *net, struct net_socket *socket, const struct notification *notification);

struct net_waiter {
    struct notification notification;
    ino_t socket;
    net_attempt *attempt;
    int64_t deadline; /* or 0 */
};

struct net_refusal {
    char *place, *target;
    int64_t due; /* 0 once it is reported */
};

struct net {
    struct gate gate;
    struct event_log *log;
    uint64_t tag; /* of the jail's processes */
    int epoll, timer;
    struct net_socket *sockets[EGRESS_MOST_SOCKETS];
    /* Both ends of each accepted connection. They are kept for their names alone. */
    struct net_socket *ends;
    size_t end_count, ends_at_sweep;
    uint64_t ports_given, connections_queued;
    struct net_waiter *waiters;
    size_t waiter_count;
    struct net_refusal *refusals;
    size_t refusal_count;
    struct strset claimed;     /* places that the command has bound */
    struct net_shared *shared; /* NULL unless the network is */

    /* See by_proxy.c. */
    struct proxy_server *proxy; /* NULL if egress is transparent */
    uint16_t proxy_port;
    struct event_log proxy_log; /* which hides no denial */
};

enum {
    NET_NETLINK_PORT = 1, /* what each netlink socket believes that it is bound to */
    NET_MOST_DATAGRAM = 65507,
};

/* The address of the made-up interface that is not loopback. */
#define NET_OWN_ADDRESS (198U << 24 | 19 << 16 | 199 << 8 | 1)

/* calls.c. Whether the C library tries this unix socket on its own, and does without it. */
bool net_is_routine_socket(const char *path);

/* net.c. Returns the command's end, which the caller closes, or -1 with errno. */
int net_open(struct net *net, int family, bool is_stream);
/* Does what the socket has to do now. It may free it. */
void net_step(struct net *net, struct net_socket *socket);

/* socket.c. NULL if the thread's descriptor is not one that net_open made. */
struct net_socket *net_find(const struct net *net, const struct notification *notification, int fd);
struct net_socket *net_find_inode(const struct net *net, ino_t inode);
/* Frees a socket of the table that has no relay and no queue. */
void net_forget(struct net *net, struct net_socket *socket);
/* For these two, the socket may be NULL. */
bool net_is_internet(const struct net_socket *socket);
bool net_is_new_unix_stream(const struct net_socket *socket);
/* Has the socket stepped again, once, when this descriptor is ready. */
void net_await(const struct net *net, const struct net_socket *socket, struct pollfd wanted);

/* holders.c. Neither frees a socket of the table: one that was closed hangs up, for its next step to find. */
void net_sweep(struct net *net);
bool net_is_open(struct net *net, const struct net_socket *socket);

/* names.c. The first four return 0 or an errno. This reads an address and, after it, its length. */
int net_name_read(const struct notification *notification, uint64_t address, uint64_t length,
                  struct net_name *name, int *family);
/* Writes where that argument points, as getsockname does. */
int net_name_write(const struct notification *notification, int argument, const struct net_name *name,
                   int family);
/* Port 0 takes a free one. */
int net_bind(struct net *net, struct net_socket *socket, const struct net_name *name);
/* Gives an internet socket what it lacks of a name, as a connect to that address would. */
int net_bind_for(struct net *net, struct net_socket *socket, const struct address *peer);
/* What a new socket has: its family's wildcard, and no port. */
struct net_name net_no_name(int family);
bool net_has_name(const struct net_socket *socket);
/* Whether another open socket has a name that this one's overlaps. */
bool net_name_is_taken(struct net *net, const struct net_socket *socket);
/* Whether it means the machine that the command believes it is on. */
bool net_is_own_address(const struct address *address);
/* What a connect to the address reaches: loopback for a wildcard. */
struct address net_destination(const struct address *address);
/* The command's own socket that takes what `from` sends to that name, or NULL. */
struct net_socket *net_find_receiver(struct net *net, const struct net_socket *from,
                                     const struct net_name *to);

/* options.c. False if the kernel's answer for the pair will do. */
bool net_option_get(const struct net_socket *socket, int level, int option, int *value);
/* Takes note of what a setsockopt sets. */
void net_option_note(struct net_socket *socket, const struct notification *notification);

/* refusals.c. What a bind claims: a protocol's port, or a unix socket's name, for which `socket` may be NULL.
 */
char *net_place(const struct net_socket *socket, const struct net_name *name);
/* Reports the denial soon, unless the command binds that place itself. */
void net_refuse(struct net *net, const char *place, const char *target);
void net_claim(struct net *net, const char *place);
/* Reports those that are due by that time. */
void net_report_refusals(struct net *net, int64_t now);

/* waiters.c. Makes the attempt now; and again, if it has to wait and the call blocks, at each net_wake. */
void net_try(struct net *net, struct net_socket *socket, const struct notification *notification,
             net_attempt *attempt, bool may_block);
void net_wake(struct net *net, struct net_socket *socket);
/* Ends the waits that a signal, a timeout or a closed socket has ended. */
void net_review_waiters(struct net *net);
/* Sets how often the sockets and the waiters are looked at. Call it when the first comes or the last goes. */
bool net_set_pace(const struct net *net);

/* listener.c. Returns 0 or an errno. */
int net_listen(struct net *net, struct net_socket *socket);
/* False if none of the command's sockets listens there. Else it answers the call, and may free the socket. */
bool net_connect_own(struct net *net, struct net_socket *socket, const struct notification *notification,
                     const struct net_name *name);
/* Answers the call, and gives the connection to the proxy. It may free the socket. */
void net_connect_proxy(struct net *net, struct net_socket *socket, const struct notification *notification,
                       const struct net_name *name);
net_attempt net_accept;
/* Ends the connections that a listener has not accepted. */
void net_listener_end(struct net *net, const struct net_socket *listener);

/* stream.c. A step returns false when the socket is finished. */
bool net_stream_prepare(int ours, int theirs);
/* Lets the command's end poll writable. */
void net_stream_unplug(const struct net_socket *socket);
/* Answers the call, now or later. Step the socket afterwards. */
void net_stream_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                        const struct net_name *name);
bool net_stream_step(struct net *net, struct net_socket *socket);
void net_stream_end(const struct net *net, struct net_socket *socket);

/* by_proxy.c */
bool net_is_proxy(const struct net *net, const struct address *address, uint16_t port);
/* Answers the connect of an internet socket that is new, or for datagrams. False for the stub resolver's. */
bool net_by_proxy_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                          const struct net_name *name);

/* datagram.c */
bool net_datagram_step(struct net *net, struct net_socket *socket);

/* own_datagrams.c. Whether the name is, or has been, one of the command's own. */
bool net_datagram_is_own(struct net *net, const struct net_socket *from, const struct net_name *to);
void net_datagram_deliver(struct net *net, struct net_socket *from, const struct net_name *to,
                          const void *bytes, size_t length);
/* For sendto, sendmsg and sendmmsg. Answers the call if it names one of the command's own sockets. */
bool net_datagram_send(struct net *net, struct net_socket *socket, const struct notification *notification);
/* Who a datagram is from, if not from one of the command's own sockets. */
struct net_name net_datagram_resolver(const struct net_socket *socket);
/* For recvfrom and recvmsg. */
net_attempt net_datagram_receive;

/* interfaces.c */
void net_interfaces_reply(const uint8_t *message, size_t length, struct buffer *reply);
/* Returns 0 or an errno. */
int net_interfaces_ioctl(const struct notification *notification);
