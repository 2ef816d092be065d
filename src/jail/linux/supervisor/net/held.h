/*
 * The supervisor's copies of the real sockets that the command may still connect. A connect is made on the
 * copy, to an address in our own memory, so no other thread can change what was checked.
 *
 * A copy keeps its socket alive. So it goes as soon as a TCP socket is connected or listens, and otherwise
 * once none of the jail's processes has the socket.
 */
#pragma once

#include "egress/address.h"
#include "jail/linux/supervisor/seccomp_notify.h"

struct held_socket {
    int fd;
    ino_t inode;
    bool is_stream;
    pid_t holder; /* who had it last, and as which descriptor */
    int holder_fd;
    bool is_missing; /* during a sweep */

    /* Of a connect that is under way. */
    union socket_address peer;
    socklen_t peer_length;
    bool is_watched;
    bool blocks, is_awaited; /* the first stays true after a signal, for a call that starts again */
    struct notification awaiting;
    int64_t deadline; /* from SO_SNDTIMEO, or 0 */
};

struct held {
    uint64_t tag;     /* of the jail's processes */
    int epoll, timer; /* the first polls readable when held_work has something to do */
    bool is_ticking;
    struct held_socket *items;
    size_t count, most;
    int64_t next_sweep;
};

void held_init(struct held *held, uint64_t tag);
void held_free(struct held *held);
void held_work(struct held *held);

/* Keeps a copy of a new socket. Sets errno. */
bool held_add(struct held *held, int fd, bool is_stream);
/* For the call's first argument. NULL with errno as connect would set it. Valid until the next change. */
struct held_socket *held_find(struct held *held, const struct notification *notification);
void held_release(struct held *held, struct held_socket *socket);
/* Lets go of any socket that the command has closed and that still has this port. */
void held_vacate(struct held *held, uint16_t port);
/* Answers the call, now or from a later held_work. */
void held_connect(struct held *held, struct held_socket *socket, const struct notification *notification,
                  const union socket_address *peer, socklen_t length);
