/*
 * Unix sockets between a script's own processes. The supervisor binds each in its private directory, and
 * links it to the name that the script chose. It connects only to those, by their private names.
 */
#include "base/mem.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/net/socket.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    MOST_OWN_SOCKETS = 64
};

/* False unless the call's address is a unix socket's path. */
static bool find_address(struct place *place, struct sockaddr_un *address, struct broker *broker,
                         const struct notice *notice)
{
    const size_t length = (uint32_t)notice->args[2], start = offsetof(struct sockaddr_un, sun_path);
    struct notice as_path = *notice;
    as_path.args[0] = (uint64_t)AT_FDCWD;
    as_path.args[1] += start;
    *address = (struct sockaddr_un){0};
    return length > start && length <= sizeof *address &&
           notice_read(notice, notice->args[1], address, length) && address->sun_family == AF_UNIX &&
           address->sun_path[0] && place_find(place, broker, &as_path, 0, PLACE_FOLLOW) == 0;
}

/* Short enough for a socket's address, wherever the private directory is. */
static struct sockaddr_un private_address(int dir, const struct own_socket *own)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket-%ju", dir,
             (uintmax_t)own->socket);
    return address;
}

/* Puts a socket in the place of the call's own. */
static int exchange(const struct notice *notice, int socket)
{
    const int number = (int)notice->args[0], flags = net_stream_flags(notice, number);
    return broker_reply(fcntl(socket, F_SETFL, flags & O_NONBLOCK) < 0
                            ? -1
                            : notice_add_fd(notice, socket, number, flags & O_CLOEXEC));
}

static int bind_own(struct broker *broker, const struct notice *notice, const struct place *place,
                    struct own_socket *own)
{
    if (place->type)
        return -EADDRINUSE;
    if (!place->rights.write || broker->socket_count == MOST_OWN_SOCKETS)
        return witness_denial(broker, place, JAIL_ACTION_WRITE);
    mkdir(broker->private_dir, 0700);
    auto_fd int dir = rules_open_backing(broker->private_dir, O_PATH, 0);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct stat status;
    if (dir < 0 || fd < 0 || fstat(fd, &status) < 0)
        return -errno;
    own->socket = status.st_ino;
    const struct sockaddr_un address = private_address(dir, own);
    auto_place_entry struct place_entry entry;
    if (!place_entry_open(&entry, broker, place) ||
        bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ||
        chmod(address.sun_path, 0700) < 0 || stat(address.sun_path, &own->file) < 0 ||
        linkat(AT_FDCWD, address.sun_path, entry.dir, entry.name, 0) < 0)
        return -errno;
    *MEM_APPEND(broker->sockets, broker->socket_count) = *own;
    return exchange(notice, fd);
}

static int connect_own(const struct broker *broker, const struct notice *notice, const struct own_socket *own)
{
    auto_fd int dir = rules_open_backing(broker->private_dir, O_PATH, 0);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const struct sockaddr_un address = private_address(dir, own);
    return dir < 0 || fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) < 0
               ? -errno
               : exchange(notice, fd);
}

/* The one that a descriptor is open on, as a socket or as a file. */
static const struct own_socket *find_own(const struct broker *broker, int fd, bool as_file)
{
    struct stat status;
    const bool is_socket = fd >= 0 && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
    fd_close(&fd);
    for (size_t i = 0; is_socket && i < broker->socket_count; i++) {
        const struct own_socket *own = &broker->sockets[i];
        if (as_file ? file_same_identity(&own->file, &status) : own->socket == status.st_ino)
            return own;
    }
    return NULL;
}

static int name_own(const struct notice *notice, const struct own_socket *own)
{
    const socklen_t length = offsetof(struct sockaddr_un, sun_path) +
                             strnlen(own->address.sun_path, sizeof own->address.sun_path - 1) + 1;
    return -net_write_sized(notice, 1, &own->address, length);
}

int broker_socket(struct broker *broker, const struct notice *notice)
{
    struct place place;
    struct own_socket new = {0};
    if (notice->call == SYS_bind && find_address(&place, &new.address, broker, notice))
        return bind_own(broker, notice, &place, &new);
    if (!broker->socket_count)
        return REPLY_NOT_OURS;
    const struct own_socket *own = NULL;
    if (notice->call == SYS_connect && find_address(&place, &new.address, broker, notice))
        own = find_own(broker, rules_open(&broker->rules, place.path, O_PATH, 0), true);
    else if (notice->call == SYS_listen || notice->call == SYS_getsockname)
        own = find_own(broker, notice_pin(notice, (int)notice->args[0]), false);
    if (!own)
        return REPLY_NOT_OURS;
    if (notice->call == SYS_connect)
        return connect_own(broker, notice, own);
    return notice->call == SYS_listen ? 0 : name_own(notice, own);
}
