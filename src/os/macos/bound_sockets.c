#include "os/macos/bound_sockets.h"

#include "base/auto.h"
#include "base/str.h"
#include "os/macos/descriptors.h"
#include "os/macos/process_table.h"

static void add_socket(pid_t pid, int fd, struct strv *paths)
{
    struct socket_fdinfo socket;
    if (proc_pidfdinfo(pid, fd, PROC_PIDFDSOCKETINFO, &socket, sizeof socket) != sizeof socket ||
        socket.psi.soi_kind != SOCKINFO_UN)
        return;
    const struct sockaddr_un *address = &socket.psi.soi_proto.pri_un.unsi_addr.ua_sun;
    auto_free char *path =
        str_copy_n(address->sun_path, strnlen(address->sun_path, sizeof address->sun_path));
    if (*path)
        strv_add_once(paths, path);
}

void bound_sockets_list(struct strv *paths)
{
    struct process_ids ids = {0};
    process_table_list(&ids);
    for (size_t i = 0; i < ids.count; i++) {
        size_t count;
        auto_free struct proc_fdinfo *fds = descriptors_of(ids.items[i], &count);
        for (size_t at = 0; at < count; at++)
            if (fds[at].proc_fdtype == PROX_FDTYPE_SOCKET)
                add_socket(ids.items[i], fds[at].proc_fd, paths);
    }
    free(ids.items);
}
