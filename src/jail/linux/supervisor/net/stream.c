/* The command's TCP sockets: from its connect, through the dial and the relay, to the record. */
#include "base/str.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/clock.h"

#include <string.h>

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

/* Tells the command how its connect has ended: 0, or an errno. */
static void settle(struct net_socket *socket, int code)
{
    char plug[PLUG_BYTES];
    dial_free(&socket->dial);
    socket->state = code ? NET_FAILED : NET_CONNECTED;
    socket->failure = code;
    recv(socket->fd, plug, sizeof plug, 0);
    if (code)
        shutdown(socket->fd, SHUT_WR);
    if (socket->is_awaited)
        notification_answer(&socket->awaiting, -code);
    socket->is_awaited = false;
}

static void record_error(const struct net_socket *socket, const char *text)
{
    json_object_set_new(socket->record, "error", json_from_bytes(text));
}

/* A connection that cannot be recorded is not made. The last entry says so. */
static bool start_record(struct net *net, struct net_socket *socket)
{
    if (!net->result->connections)
        net->result->connections = json_array();
    const size_t count = json_array_size(net->result->connections);
    if (count > EGRESS_MOST_CONNECTIONS)
        return false;
    socket->record = json_pack("{sssisisi}", "host", socket->target.host, "port", socket->target.port, "sent",
                               0, "received", 0);
    json_array_append_new(net->result->connections, socket->record);
    if (count < EGRESS_MOST_CONNECTIONS)
        return true;
    auto_free char *text = str_format("the command has reached its limit of %d connections", (int)count);
    record_error(socket, text);
    return false;
}

int net_stream_flags(const struct notification *notification, int fd)
{
    auto_free char *path = str_format("/proc/%d/fdinfo/%d", notification->thread, fd);
    auto_fd int file = open(path, O_RDONLY | O_CLOEXEC);
    char text[128] = "";
    const char *flags = file >= 0 && read(file, text, sizeof text - 1) > 0 ? strstr(text, "flags:") : NULL;
    return flags ? (int)strtol(flags + strlen("flags:"), NULL, 8) : 0;
}

/* Returns 0, or the errno that refuses the connect at once. */
static int start_dial(struct net *net, struct net_socket *socket, const struct address *address,
                      uint16_t port)
{
    if (port == 0)
        return ECONNREFUSED;
    socket->target = gate_identify(&net->gate, address, port);
    if (gate_reach(&net->gate, &socket->target) == GATE_CLOSED) {
        net_deny(net, "", &socket->target);
        return EACCES;
    }
    if (!start_record(net, socket))
        return ENOBUFS;
    socket->peer = *address;
    socket->peer_port = port;
    socket->dial = dial_new(&net->gate, &socket->target, clock_ms());
    socket->state = NET_CONNECTING;
    return 0;
}

void net_stream_connect(struct net *net, struct net_socket *socket, const struct notification *notification,
                        const struct address *address, uint16_t port)
{
    const bool is_new = socket->state == NET_UNCONNECTED,
               blocks = !(net_stream_flags(notification, (int)notification->args[0]) & O_NONBLOCK);
    int code = is_new ? start_dial(net, socket, address, port) : 0;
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
    net_step(net, socket);
}

static void step_dial(struct net *net, struct net_socket *socket)
{
    struct error err;
    const int64_t now = clock_ms();
    switch (dial_step(socket->dial, now, &err)) {
    case DIAL_WAITING:
        net_await(net, socket, dial_wait(socket->dial));
        break;
    case DIAL_CONNECTED:
        socket->relay = relay_new(socket->fd, dial_take(socket->dial), &net->gate, &socket->target, now);
        socket->relay->forward = dial_forward(socket->dial);
        settle(socket, 0);
        break;
    case DIAL_FAILED:
        if (err.kind == ERROR_REFUSED)
            net_deny(net, "", &socket->target);
        record_error(socket, err.text);
        settle(socket, err.code);
        break;
    }
}

static bool step_relay(struct net *net, struct net_socket *socket)
{
    struct error err;
    const enum relay_progress progress = relay_step(socket->relay, clock_ms(), &err);
    if (progress == RELAY_REFUSED)
        net_deny(net, err.kind == ERROR_REFUSED ? "" : "tcp://", &socket->relay->screen.refused);
    if (progress == RELAY_REFUSED || progress == RELAY_BROKEN)
        record_error(socket, err.text);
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
    if (!socket->relay && relay_is_hung_up(socket->fd))
        return false;
    if (socket->dial)
        step_dial(net, socket);
    if (socket->relay)
        return step_relay(net, socket);
    net_await(net, socket, (struct pollfd){socket->fd, POLLHUP, 0});
    return true;
}

void net_stream_end(struct net_socket *socket)
{
    if (socket->dial) {
        record_error(socket, "the command gave up before it was connected");
        settle(socket, ECONNABORTED);
    }
    if (socket->relay) {
        json_object_set_new(socket->record, "sent", json_integer((json_int_t)socket->relay->up.count));
        json_object_set_new(socket->record, "received", json_integer((json_int_t)socket->relay->down.count));
    }
    relay_free(&socket->relay);
}
