/*
 * Learning which sockets the command has closed. As a rule our end hangs up. But we keep a copy of the
 * command's end while a socket may listen or receive, and have neither end of an accepted connection. For
 * those, the jail's processes are searched, and only when the answer matters.
 */
#include "jail/linux/supervisor/net/open_sockets.h"
#include "jail/linux/supervisor/net/socket.h"

/* A socket on its way from one process to another has no holder. */
enum {
    SWEEPS_TO_FORGET = 2
};

static void note_holder(void *net, ino_t inode, pid_t process, int fd)
{
    struct net_socket *socket = net_find_inode(net, inode);
    if (socket) {
        socket->holder = process;
        socket->holder_fd = fd;
        socket->sweeps_missed = 0;
    }
}

static void search(struct net *net)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot])
            net->sockets[slot]->sweeps_missed++;
    open_sockets_each(net->tag, note_holder, net);
}

/*
 * It searches twice, since a process that forks and exits can slip past one search. A socket that is missed
 * even so stays open, as the kernel counts its holders. It then polls readable more often than it should.
 */
static void let_go(struct net *net)
{
    for (int i = 0; i < SWEEPS_TO_FORGET; i++)
        search(net);
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot] && net->sockets[slot]->sweeps_missed >= SWEEPS_TO_FORGET)
            fd_close(&net->sockets[slot]->theirs);
}

void net_sweep(struct net *net)
{
    for (size_t i = 0; i < net->end_count; i++)
        net->ends[i].sweeps_missed++;
    let_go(net);
    size_t kept = 0;
    for (size_t i = 0; i < net->end_count; i++)
        if (net->ends[i].sweeps_missed < SWEEPS_TO_FORGET)
            net->ends[kept++] = net->ends[i];
    net->end_count = kept;
}

bool net_is_open(struct net *net, const struct net_socket *socket)
{
    if (socket->theirs >= 0 && open_sockets_at(socket->holder, socket->holder_fd) != socket->inode)
        let_go(net);
    return !relay_is_hung_up(socket->fd);
}
