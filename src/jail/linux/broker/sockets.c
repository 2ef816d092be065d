/*
 * Unix sockets between a script's own processes. The broker binds each in a directory of its own, and links
 * it to the name that the script chose. It connects only to those, by their private names.
 */
#include "base/mem.h"
#include "jail/linux/broker/operations.h"
#include "os/disk_path.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    MOST_SOCKETS = 64
};

union unix_address {
    struct sockaddr any;
    struct sockaddr_un local;
};

/* No rule grants this directory, so no request can put something else at a socket's name. */
static int open_sockets_dir(const struct broker *broker)
{
    auto_fd int scratch = path_open_nofollow(broker->scratch, O_PATH, 0);
    if (scratch < 0 || (mkdirat(scratch, "sockets", 0700) < 0 && errno != EEXIST))
        return -1;
    return path_open_beneath(scratch, "sockets", O_PATH, 0);
}

/* Short enough for a socket's address, wherever the directory is. */
static union unix_address private_address(int dir, ino_t socket)
{
    union unix_address address = {.local.sun_family = AF_UNIX};
    snprintf(address.local.sun_path, sizeof address.local.sun_path, "/proc/self/fd/%d/%ju", dir,
             (uintmax_t)socket);
    return address;
}

int broker_listen(struct broker *broker, const struct broker_request *request)
{
    if (!rules_rights(broker->rules, request->path).write || broker->socket_count == MOST_SOCKETS)
        return BROKER_DENIED;
    auto_fd int dir = open_sockets_dir(broker);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct stat status;
    if (dir < 0 || fd < 0 || fstat(fd, &status) < 0)
        return -errno;
    struct broker_socket own = {.socket = status.st_ino};
    const union unix_address address = private_address(dir, own.socket);
    const char *name = address.local.sun_path;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(broker->rules, request->path, &entry) ||
        bind(fd, &address.any, sizeof address.local) < 0 || listen(fd, SOMAXCONN) < 0 ||
        chmod(name, 0700) < 0 || stat(name, &own.file) < 0 ||
        linkat(AT_FDCWD, name, entry.dir, entry.name, 0) < 0)
        return -errno;
    *MEM_APPEND(broker->sockets, broker->socket_count) = own;
    broker->reply_fd = fd_take(&fd);
    return 0;
}

int broker_connect(struct broker *broker, const struct broker_request *request)
{
    auto_fd int file = rules_open(broker->rules, request->path, O_PATH, 0);
    struct stat status;
    const struct broker_socket *own = NULL;
    for (size_t i = 0; file >= 0 && i < broker->socket_count; i++)
        if (fstat(file, &status) == 0 && file_same_identity(&broker->sockets[i].file, &status))
            own = &broker->sockets[i];
    if (!own)
        return BROKER_DENIED;
    auto_fd int dir = open_sockets_dir(broker);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const union unix_address address = private_address(dir, own->socket);
    if (dir < 0 || fd < 0 || connect(fd, &address.any, sizeof address.local) < 0)
        return -errno;
    broker->reply_fd = fd_take(&fd);
    return 0;
}
