/* The table of sockets, and the loop that drives them. */
#include "base/mem.h"
#include "base/str.h"
#include "jail/linux/supervisor/net/socket.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

enum {
    TIMER_SLOT = EGRESS_MOST_SOCKETS,
    MOST_READY = 32,
};

_Static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT && POLLHUP == EPOLLHUP, "poll's events are epoll's");

struct net *net_new(const struct jail_network *network, struct jail_result *result)
{
    struct net *net = mem_alloc(1, sizeof *net);
    net->gate = (struct gate){&network->public_hosts,
                              &network->user_hosts,
                              network->any_public_host,
                              &network->proxy_settings,
                              NULL,
                              0};
    net->result = result;
    net->epoll = net->timer = -1;
    return net;
}

/* Deadlines are whole seconds, so one tick serves them all. */
static bool start_loop(struct net *net)
{
    const struct itimerspec each_second = {{1, 0}, {1, 0}};
    struct epoll_event tick = {EPOLLIN, {.u64 = TIMER_SLOT}};
    auto_fd int epoll = epoll_create1(EPOLL_CLOEXEC);
    auto_fd int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (epoll < 0 || timer < 0 || timerfd_settime(timer, 0, &each_second, NULL) < 0 ||
        epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &tick) < 0)
        return false;
    net->epoll = fd_take(&epoll);
    net->timer = fd_take(&timer);
    return true;
}

/* An event carries a slot, not a pointer: one that outlives its socket causes at most a needless step. */
void net_await(const struct net *net, const struct net_socket *socket, struct pollfd wanted)
{
    struct epoll_event event = {(uint32_t)wanted.events | EPOLLONESHOT, {.u64 = socket->slot}};
    if (wanted.events && epoll_ctl(net->epoll, EPOLL_CTL_MOD, wanted.fd, &event) < 0)
        epoll_ctl(net->epoll, EPOLL_CTL_ADD, wanted.fd, &event);
}

static void close_socket(struct net *net, struct net_socket *socket)
{
    net_stream_end(socket);
    close(socket->fd);
    net->sockets[socket->slot] = NULL;
    free(socket);
}

void net_step(struct net *net, struct net_socket *socket)
{
    if (!(socket->is_stream ? net_stream_step : net_datagram_step)(net, socket))
        close_socket(net, socket);
}

static void step_all(struct net *net)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot])
            net_step(net, net->sockets[slot]);
}

static size_t free_slot(const struct net *net)
{
    size_t slot = 0;
    while (slot < EGRESS_MOST_SOCKETS && net->sockets[slot])
        slot++;
    return slot;
}

int net_open(struct net *net, int family, bool is_stream)
{
    if (net->epoll < 0 && !start_loop(net))
        return -1;
    if (free_slot(net) == EGRESS_MOST_SOCKETS)
        step_all(net); /* some may be closed already */
    const size_t slot = free_slot(net);
    if (slot == EGRESS_MOST_SOCKETS) {
        errno = EMFILE;
        return -1;
    }
    /* Not SOCK_DGRAM, which would send to any unix socket that it is given the address of. */
    int ends[2];
    if (socketpair(AF_UNIX, (is_stream ? SOCK_STREAM : SOCK_SEQPACKET) | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    auto_fd int ours = ends[0];
    auto_fd int theirs = ends[1];
    struct stat status;
    if (fcntl(ours, F_SETFL, O_NONBLOCK) < 0 || fstat(theirs, &status) < 0 ||
        (is_stream && family != AF_UNIX && !net_stream_prepare(ours, theirs)))
        return -1;

    struct net_socket *socket = net->sockets[slot] = mem_alloc(1, sizeof *socket);
    *socket = (struct net_socket){
        .slot = slot, .fd = fd_take(&ours), .inode = status.st_ino, .family = family, .is_stream = is_stream};
    net_await(net, socket, (struct pollfd){socket->fd, is_stream ? POLLHUP : POLLIN, 0});
    return fd_take(&theirs);
}

struct net_socket *net_find(const struct net *net, const struct notification *notification, int fd)
{
    struct stat status;
    auto_fd int pinned = net->epoll < 0 || fd < 0 ? -1 : notification_pin(notification, fd);
    if (pinned < 0 || fstat(pinned, &status) < 0 || !S_ISSOCK(status.st_mode))
        return NULL;
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot] && net->sockets[slot]->inode == status.st_ino)
            return net->sockets[slot];
    return NULL;
}

void net_deny(struct net *net, const char *scheme, const struct endpoint *target)
{
    auto_free char *text = str_format("%s%s", scheme, endpoint_format(target).text);
    jail_events_add(&net->result->denials, JAIL_ACTION_CONNECT, text);
}

int net_descriptor(const struct net *net)
{
    return net->epoll;
}

void net_work(struct net *net)
{
    struct epoll_event ready[MOST_READY];
    const int count = epoll_wait(net->epoll, ready, MOST_READY, 0);
    for (int i = 0; i < count; i++) {
        const uint64_t slot = ready[i].data.u64;
        uint64_t ticks;
        if (slot == TIMER_SLOT && read(net->timer, &ticks, sizeof ticks) > 0)
            step_all(net);
        else if (slot != TIMER_SLOT && net->sockets[slot])
            net_step(net, net->sockets[slot]);
    }
}

void net_free(struct net **net)
{
    if (!*net)
        return;
    step_all(*net); /* for what the command wrote just before it ended */
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if ((*net)->sockets[slot])
            close_socket(*net, (*net)->sockets[slot]);
    gate_free(&(*net)->gate);
    fd_close(&(*net)->epoll);
    fd_close(&(*net)->timer);
    free(TAKE(*net));
}
