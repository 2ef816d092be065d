/* Calls that block until a connection or a datagram comes. Their threads wait for our answer meanwhile. */
#include "base/mem.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/clock.h"

#include <string.h>
#include <sys/timerfd.h>

enum {
    WAITERS_TICK_NS = 20 * 1000 * 1000
};

/* Deadlines are whole seconds, so one tick serves them all. A waiter has to learn of a signal sooner. */
bool net_set_pace(const struct net *net)
{
    const struct timespec each =
        net->waiter_count ? (struct timespec){0, WAITERS_TICK_NS} : (struct timespec){1, 0};
    const struct timespec first = {0, WAITERS_TICK_NS};
    return timerfd_settime(net->timer, 0, &(struct itimerspec){each, first}, NULL) == 0;
}

void net_try(struct net *net, struct net_socket *socket, const struct notification *notification,
             net_attempt *attempt, bool may_block)
{
    const struct net_waiter waiter = {*notification, socket->inode, attempt,
                                      socket->receive_ms ? clock_ms() + socket->receive_ms : 0};
    if (attempt(net, socket, notification))
        return;
    if (!may_block || notification_fd_flags(notification, (int)notification->args[0]) & O_NONBLOCK) {
        notification_answer(notification, -EAGAIN);
        return;
    }
    *MEM_APPEND(net->waiters, net->waiter_count) = waiter;
    if (net->waiter_count == 1)
        net_set_pace(net);
}

static void remove_waiter(struct net *net, size_t index)
{
    net->waiter_count--;
    memmove(net->waiters + index, net->waiters + index + 1,
            (net->waiter_count - index) * sizeof *net->waiters);
    if (!net->waiter_count)
        net_set_pace(net);
}

void net_wake(struct net *net, struct net_socket *socket)
{
    for (size_t i = 0; i < net->waiter_count;) {
        const struct net_waiter *waiter = &net->waiters[i];
        if (waiter->socket != socket->inode)
            i++;
        else if (!notification_is_live(&waiter->notification) ||
                 waiter->attempt(net, socket, &waiter->notification))
            remove_waiter(net, i);
        else
            return;
    }
}

/* 0 if it goes on waiting. */
static int reason_to_end(const struct net *net, const struct net_waiter *waiter)
{
    if (!net_find_inode(net, waiter->socket) || !notification_is_live(&waiter->notification))
        return EINVAL;
    if (waiter->deadline && clock_ms() >= waiter->deadline)
        return EAGAIN;
    return notification_interruption(&waiter->notification);
}

void net_review_waiters(struct net *net)
{
    for (size_t i = net->waiter_count; i--;) {
        const int code = reason_to_end(net, &net->waiters[i]);
        if (code) {
            notification_answer(&net->waiters[i].notification, -code);
            remove_waiter(net, i);
        }
    }
}
