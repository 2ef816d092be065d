/*
 * Learning which sockets the command has closed. As a rule our end hangs up. But we keep a copy of the
 * command's end while a socket may listen or receive, and have neither end of an accepted connection. For
 * those, the jail's processes are searched, and only when the answer matters.
 */
#include "base/str.h"
#include "jail/linux/supervisor/net/socket.h"
#include "jail/linux/tag.h"
#include "os/dir.h"

#include <limits.h>
#include <stdio.h>

/* A socket on its way from one process to another has no holder. */
enum {
    SWEEPS_TO_FORGET = 2
};

/* 0 if it is no socket. */
static ino_t socket_at(pid_t process, int fd)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", process, fd);
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool note_sockets(void *net, pid_t process)
{
    auto_free char *path = str_format("/proc/%d/fd", process);
    auto_strv struct strv names = {0};
    struct error ignored; /* it has ended */
    dir_list(AT_FDCWD, path, &names, &ignored);
    strv_foreach (name, &names) {
        uint64_t fd;
        const ino_t inode = str_to_number(name, INT_MAX, &fd) ? socket_at(process, (int)fd) : 0;
        struct net_socket *socket = inode ? net_find_inode(net, inode) : NULL;
        if (socket) {
            socket->holder = process;
            socket->holder_fd = (int)fd;
            socket->sweeps_missed = 0;
        }
    }
    return true;
}

static void search(struct net *net)
{
    for (size_t slot = 0; slot < EGRESS_MOST_SOCKETS; slot++)
        if (net->sockets[slot])
            net->sockets[slot]->sweeps_missed++;
    tag_each(net->tag, note_sockets, net);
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
    if (socket->theirs >= 0 && socket_at(socket->holder, socket->holder_fd) != socket->inode)
        let_go(net);
    return !relay_is_hung_up(socket->fd);
}
