/* The command's TCP sockets: from its connect, through the relay, to its end. */
#include "base/str.h"
#include "jail/connector.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/clock.h"

/*
 * A client learns that a non-blocking connect has ended when its socket polls writable, which a unix socket
 * does while under a quarter of its buffer is in use. So the command's end starts with a plug of unread bytes
 * in that buffer, and we pull the plug when the real connection has succeeded or failed.
 */
enum {
    THEIR_BUFFER = 32 << 10, /* the kernel doubles it */
    PLUG_BYTES = 20 << 10,
    OUR_BUFFER = 512 << 10,
};

bool net_stream_prepare(int ours, int theirs)
{
    static const char plug[PLUG_BYTES];
    const int their_buffer = THEIR_BUFFER, our_buffer = OUR_BUFFER;
    return setsockopt(theirs, SOL_SOCKET, SO_SNDBUF, &their_buffer, sizeof their_buffer) == 0 &&
           setsockopt(ours, SOL_SOCKET, SO_SNDBUF, &our_buffer, sizeof our_buffer) == 0 &&
           send(theirs, plug, sizeof plug, MSG_DONTWAIT) == sizeof plug;
}

void net_stream_unplug(const struct net_socket *socket)
{
    char plug[PLUG_BYTES];
    if (socket->family != AF_UNIX)
        recv(socket->fd, plug, sizeof plug, 0);
}

/* Tells the command how its connect has ended: 0, or an errno. */
static void finish_connect(struct net_socket *socket, int code)
{
    fd_close(&socket->answer);
    socket->state = code ? NET_FAILED : NET_CONNECTED;
    socket->failure = code;
    net_stream_unplug(socket);
    if (code)
        shutdown(socket->fd, SHUT_WR);
    if (socket->is_awaited)
        notification_answer(&socket->awaiting, -code);
    socket->is_awaited = false;
}

/* The machine's loopback looks like one on which nothing listens. Returns the errno. */
static int refuse(struct net *net, const struct net_socket *socket, const struct net_name *name)
{
    if (destination_is_denied_name(&net->gate, net->log, &name->address, name->port))
        return EHOSTUNREACH; /* wget and got try again after most other errors */
    if (!net_is_own_address(&name->address)) {
        destination_deny(net->log, "", &socket->target);
        return EACCES;
    }
    auto_free char *place = net_place(socket, name);
    net_refuse(net, place, endpoint_format(&socket->target).text);
    return ECONNREFUSED;
}

/* Returns 0, or the errno that refuses the connect at once. */
static int request_connection(struct net *net, struct net_socket *socket, const struct net_name *name)
{
    if (name->port == 0)
        return ECONNREFUSED;
    socket->target = gate_identify(&net->gate, &name->address, name->port);
    if (gate_reach(&net->gate, &socket->target) == GATE_CLOSED)
        return refuse(net, socket, name);
    const int code = net_bind_for(net, socket, &name->address);
    if (code || (socket->answer = event_log_connect(net->log, &socket->target)) < 0)
        return code ?: errno;
    fd_close(&socket->theirs);
    socket->peer = *name;
    socket->state = NET_CONNECTING;
    return 0;
}

void net_stream_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                        const struct net_name *name)
{
    const bool is_new = socket->state == NET_UNCONNECTED,
               blocks = !(notification_fd_flags(notification, (int)notification->args[0]) & O_NONBLOCK);
    int code = is_new ? request_connection(net, socket, name) : 0;
    /* A signal makes a blocking connect start again, perhaps after the first has ended unheard. */
    if (socket->state == NET_FAILED)
        code = socket->failure;
    else if (socket->state == NET_CONNECTING &&
             (!blocks || (socket->is_awaited && notification_is_live(&socket->awaiting))))
        code = is_new ? EINPROGRESS : EALREADY;

    if (socket->state == NET_CONNECTING && code == 0) {
        socket->awaiting = *notification;
        socket->is_awaited = true;
    } else {
        notification_answer(notification, -code);
    }
}

static void take_answer(struct net *net, struct net_socket *socket)
{
    struct connector_answer answer;
    if (!connector_receive_answer(socket->answer, &socket->target, &answer)) {
        net_await(net, socket, (struct pollfd){socket->answer, POLLIN, 0});
        return;
    }
    if (!answer.code) {
        socket->relay = relay_new(socket->fd, answer.socket, &net->gate, &socket->target, clock_ms());
        socket->relay->forward = answer.forward;
        socket->number = answer.number;
    }
    finish_connect(socket, answer.code);
}

static bool step_relay(struct net *net, struct net_socket *socket)
{
    struct error err;
    const enum relay_progress progress = relay_step(socket->relay, clock_ms(), &err);
    if (progress == RELAY_REFUSED)
        destination_deny_site(net->log, &socket->relay->screen, &err);
    if (progress == RELAY_REFUSED || progress == RELAY_BROKEN)
        socket->error = str_copy(err.text);
    if (progress != RELAY_WAITING)
        return false;
    struct pollfd sides[2];
    relay_wait(socket->relay, sides);
    net_await(net, socket, sides[0]);
    net_await(net, socket, sides[1]);
    return true;
}

bool net_stream_step(struct net *net, struct net_socket *socket)
{
    /* What it wrote before it closed is still for the listener. */
    if (socket->state == NET_QUEUED)
        return true;
    if (!socket->relay && relay_is_hung_up(socket->fd))
        return false;
    if (socket->answer >= 0)
        take_answer(net, socket);
    if (socket->relay)
        return step_relay(net, socket);
    net_await(net, socket, (struct pollfd){socket->fd, POLLHUP, 0});
    return true;
}

void net_stream_end(const struct net *net, struct net_socket *socket)
{
    if (socket->answer >= 0)
        finish_connect(socket, ECONNABORTED);
    if (socket->relay)
        event_log_connection_end(net->log, socket->number, socket->relay->up.count, socket->relay->down.count,
                                 socket->error);
    relay_free(&socket->relay);
    free(socket->error);
}
