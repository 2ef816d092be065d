/*
 * Unix sockets between a script's own processes. The supervisor binds each in its private directory, and
 * links it to the name that the script chose. It connects only to those, by their private names.
 */
#include "base/mem.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/net/socket.h"
#include "os/file.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    MOST_OWN_SOCKETS = 64
};

/* False unless the call's address is a unix socket's path. */
static bool find_address(struct resolved_path *resolved, struct sockaddr_un *address,
                         struct supervisor *supervisor, const struct notification *notification)
{
    const size_t length = (uint32_t)notification->args[2], start = offsetof(struct sockaddr_un, sun_path);
    struct notification as_path = *notification;
    as_path.args[0] = (uint64_t)AT_FDCWD;
    as_path.args[1] += start;
    *address = (struct sockaddr_un){0};
    return length > start && length <= sizeof *address &&
           notification_read(notification, notification->args[1], address, length) &&
           address->sun_family == AF_UNIX && address->sun_path[0] &&
           resolve_path(resolved, supervisor, &as_path, 0, PATH_FOLLOW) == 0;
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
static int exchange(const struct notification *notification, int socket)
{
    const int number = (int)notification->args[0], flags = net_stream_flags(notification, number);
    return trap_reply(fcntl(socket, F_SETFL, flags & O_NONBLOCK) < 0
                          ? -1
                          : notification_add_fd(notification, socket, number, flags & O_CLOEXEC));
}

static int bind_own(struct supervisor *supervisor, const struct notification *notification,
                    const struct resolved_path *resolved, struct own_socket *own)
{
    if (resolved->type)
        return -EADDRINUSE;
    if (!resolved->rights.write || supervisor->socket_count == MOST_OWN_SOCKETS)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    mkdir(supervisor->private_dir, 0700);
    auto_fd int dir = rules_open_backing(supervisor->private_dir, O_PATH, 0);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct stat status;
    if (dir < 0 || fd < 0 || fstat(fd, &status) < 0)
        return -errno;
    own->socket = status.st_ino;
    const struct sockaddr_un address = private_address(dir, own);
    auto_place_entry struct place_entry entry;
    if (!place_entry_open(&entry, supervisor, resolved) ||
        bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ||
        chmod(address.sun_path, 0700) < 0 || stat(address.sun_path, &own->file) < 0 ||
        linkat(AT_FDCWD, address.sun_path, entry.dir, entry.name, 0) < 0)
        return -errno;
    *MEM_APPEND(supervisor->sockets, supervisor->socket_count) = *own;
    return exchange(notification, fd);
}

static int connect_own(const struct supervisor *supervisor, const struct notification *notification,
                       const struct own_socket *own)
{
    auto_fd int dir = rules_open_backing(supervisor->private_dir, O_PATH, 0);
    auto_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const struct sockaddr_un address = private_address(dir, own);
    return dir < 0 || fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) < 0
               ? -errno
               : exchange(notification, fd);
}

/* The one that a descriptor is open on, as a socket or as a file. */
static const struct own_socket *find_own(const struct supervisor *supervisor, int fd, bool as_file)
{
    struct stat status;
    const bool is_socket = fd >= 0 && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
    fd_close(&fd);
    for (size_t i = 0; is_socket && i < supervisor->socket_count; i++) {
        const struct own_socket *own = &supervisor->sockets[i];
        if (as_file ? file_same_identity(&own->file, &status) : own->socket == status.st_ino)
            return own;
    }
    return NULL;
}

static int name_own(const struct notification *notification, const struct own_socket *own)
{
    const socklen_t length = offsetof(struct sockaddr_un, sun_path) +
                             strnlen(own->address.sun_path, sizeof own->address.sun_path - 1) + 1;
    return -net_write_sized(notification, 1, &own->address, length);
}

int trap_socket(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    struct own_socket new = {0};
    if (notification->call == SYS_bind && find_address(&resolved, &new.address, supervisor, notification))
        return bind_own(supervisor, notification, &resolved, &new);
    if (!supervisor->socket_count)
        return REPLY_NOT_OURS;
    const struct own_socket *own = NULL;
    if (notification->call == SYS_connect && find_address(&resolved, &new.address, supervisor, notification))
        own = find_own(supervisor, rules_open(&supervisor->rules, resolved.path, O_PATH, 0), true);
    else if (notification->call == SYS_listen || notification->call == SYS_getsockname)
        own = find_own(supervisor, notification_pin(notification, (int)notification->args[0]), false);
    if (!own)
        return REPLY_NOT_OURS;
    if (notification->call == SYS_connect)
        return connect_own(supervisor, notification, own);
    return notification->call == SYS_listen ? 0 : name_own(notification, own);
}
