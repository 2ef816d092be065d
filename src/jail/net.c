#include "jail/net.h"

#include "base/mem.h"

struct net {
    const struct jail_network *network;
    struct jail_result *result;
};

void net_add_rules(struct jail_plan *plan)
{
    jail_plan_substitute(plan, "/etc/hosts", "127.0.0.1 localhost\n");
}

struct net *net_new(const struct jail_network *network, struct jail_result *result)
{
    struct net *net = mem_alloc(1, sizeof *net);
    *net = (struct net){network, result};
    return net;
}

void net_handle(struct net *net, const struct notice *notice)
{
    (void)net;
    notice_answer(notice, -EACCES);
}

int net_descriptor(const struct net *net)
{
    (void)net;
    return -1;
}

void net_work(struct net *net)
{
    (void)net;
}

void net_free(struct net **net)
{
    free(TAKE(*net));
}
