/*
 * Connects to a local address at which the command has no listener. It may mean a server of the machine's,
 * which is a denial; or it may be asking whether it has to start its own, or waiting for that one. Only a
 * bind tells the two apart, so the denial is held back for a moment, and withdrawn if the bind comes later
 * still.
 */
#include "base/mem.h"
#include "base/str.h"
#include "jail/limits.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/clock.h"

enum {
    HELD_BACK_MS = 2000,
    MOST_CLAIMED = 1 << 16,
};

char *net_place(const struct net_socket *socket, const struct net_name *name)
{
    if (socket && socket->family != AF_UNIX)
        return str_format("%s %u", socket->is_stream ? "tcp" : "udp", name->port);
    const bool is_abstract = !name->path[0];
    return str_format("unix://%s%.*s", is_abstract ? "@" : "", (int)sizeof name->path - is_abstract,
                      name->path + is_abstract);
}

void net_refuse(struct net *net, const char *place, const char *target)
{
    if (strset_has(&net->claimed, place))
        return;
    for (size_t i = 0; i < net->refusal_count; i++)
        if (str_equal(net->refusals[i].target, target))
            return;
    if (net->refusal_count == JAIL_MOST_EVENTS)
        event_log_denial(net->log, JAIL_ACTION_CONNECT, target);
    else
        *MEM_APPEND(net->refusals, net->refusal_count) =
            (struct net_refusal){str_copy(place), str_copy(target), clock_ms() + HELD_BACK_MS};
}

void net_claim(struct net *net, const char *place)
{
    if (net->claimed.list.count == MOST_CLAIMED || !strset_add(&net->claimed, place))
        return;
    for (size_t i = 0; i < net->refusal_count; i++) {
        struct net_refusal *refusal = &net->refusals[i];
        if (!str_equal(refusal->place, place))
            continue;
        if (!refusal->due)
            event_log_withdraw(net->log, refusal->target);
        refusal->due = 0;
    }
}

void net_report_refusals(struct net *net, int64_t now)
{
    for (size_t i = 0; i < net->refusal_count; i++) {
        struct net_refusal *refusal = &net->refusals[i];
        if (refusal->due && refusal->due <= now) {
            event_log_denial(net->log, JAIL_ACTION_CONNECT, refusal->target);
            refusal->due = 0;
        }
    }
}
