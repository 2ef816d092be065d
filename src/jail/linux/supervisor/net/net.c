/* The table of sockets, and the loop that drives them. */
#include "base/mem.h"
#include "jail/linux/supervisor/net/shared.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/clock.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

enum {
    TIMER_SLOT = EGRESS_MOST_SOCKETS,
    SHARED_SLOT,
    MOST_READY = 32,
};

static bool start_loop(struct net *net)
{
    struct epoll_event timer = {EPOLLIN, {.u64 = TIMER_SLOT}};
    net->epoll = epoll_create1(EPOLL_CLOEXEC);
    net->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (net->epoll >= 0 && net->timer >= 0 && net_set_pace(net) &&
        epoll_ctl(net->epoll, EPOLL_CTL_ADD, net->timer, &timer) == 0)
        return true;
    fd_close(&net->epoll);
    fd_close(&net->timer);
    return false;
}

struct net *net_new(const struct jail_network *network, struct event_log *log, uint64_t tag)
{
    struct net *net = mem_alloc(1, sizeof *net);
    net->gate = jail_network_gate(network);
    net->log = log;
    net->tag = tag;
    net->epoll = net->timer = -1;
    if (network->proxy.port) {
        net->proxy_port = network->proxy.port;
        net->proxy_log = (struct event_log){.channel = log->channel, .plan = log->plan};
        net->proxy = proxy_server_new(network, &net->proxy_log);
    }
    if (network->shared) {
        net->shared = net_shared_new(&net->gate, log, tag);
        /* If this fails, so does each socket call that would need the loop. */
        struct epoll_event event = {EPOLLIN, {.u64 = SHARED_SLOT}};
        if (!start_loop(net) || epoll_ctl(net->epoll, EPOLL_CTL_ADD, net->shared->held.epoll, &event) < 0)
            fd_close(&net->shared->held.epoll);
    }
    return net;
}

static void net_close(struct net *net, struct net_socket *socket)
{
    net_listener_end(net, socket);
    net_stream_end(net, socket);
    net_forget(net, socket);
}

void net_step(struct net *net, struct net_socket *socket)
{
    if (!(socket->is_stream ? net_stream_step : net_datagram_step)(net, socket))
        net_close(net, socket);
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
    if (free_slot(net) == EGRESS_MOST_SOCKETS) {
        net_sweep(net); /* some may be closed already */
        step_all(net);
    }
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
    *socket = (struct net_socket){.slot = slot,
                                  .fd = fd_take(&ours),
                                  .inode = status.st_ino,
                                  .family = family,
                                  .is_stream = is_stream,
                                  .own = net_no_name(family),
                                  .theirs = family == AF_NETLINK ? -1 : fcntl(theirs, F_DUPFD_CLOEXEC, 0),
                                  .answer = -1};
    net_await(net, socket, (struct pollfd){socket->fd, is_stream ? POLLHUP : POLLIN, 0});
    return fd_take(&theirs);
}

int net_descriptor(const struct net *net)
{
    return net->epoll;
}

struct proxy_server *net_proxy(const struct net *net)
{
    return net->proxy;
}

static void tick(struct net *net)
{
    /* A client whose listener has closed would wait for ever. */
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot] && net->sockets[slot]->listener)
            net_is_open(net, net->sockets[slot]->listener);
    step_all(net);
    net_review_waiters(net);
    net_report_refusals(net, clock_ms());
}

void net_work(struct net *net)
{
    struct epoll_event ready[MOST_READY];
    const int count = epoll_wait(net->epoll, ready, MOST_READY, 0);
    for (int i = 0; i < count; i++) {
        const uint64_t slot = ready[i].data.u64;
        uint64_t ticks;
        if (slot == TIMER_SLOT && read(net->timer, &ticks, sizeof ticks) > 0)
            tick(net);
        else if (slot == SHARED_SLOT)
            held_work(&net->shared->held);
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
            net_close(*net, (*net)->sockets[slot]);
    net_report_refusals(*net, INT64_MAX);
    for (size_t i = 0; i < (*net)->refusal_count; i++) {
        free((*net)->refusals[i].place);
        free((*net)->refusals[i].target);
    }
    free((*net)->refusals);
    free((*net)->waiters);
    free((*net)->ends);
    strset_free(&(*net)->claimed);
    proxy_server_free(&(*net)->proxy);
    jail_events_free(&(*net)->proxy_log.denials);
    jail_events_free(&(*net)->proxy_log.uses);
    net_shared_free(&(*net)->shared);
    gate_free(&(*net)->gate);
    fd_close(&(*net)->epoll);
    fd_close(&(*net)->timer);
    free(TAKE(*net));
}
