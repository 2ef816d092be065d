/* Unix sockets between a script's own processes. The broker makes them: see broker/sockets.c. */
#include "base/mem.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/trap.h"
#include "os/file.h"

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>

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

/* Puts a socket in the place of the call's own. */
static int exchange(const struct notification *notification, int socket)
{
    const int number = (int)notification->args[0], flags = notification_fd_flags(notification, number);
    return trap_reply(fcntl(socket, F_SETFL, flags & O_NONBLOCK) < 0
                          ? -1
                          : notification_add_fd(notification, socket, number, flags & O_CLOEXEC));
}

static int bind_own(struct supervisor *supervisor, const struct notification *notification,
                    const struct resolved_path *resolved, const struct sockaddr_un *address)
{
    if (resolved->type)
        return -EADDRINUSE;
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    auto_fd int fd = -1;
    struct stat status;
    const int reply =
        trap_ask_broker(supervisor, (struct broker_request){.operation = BROKER_LISTEN}, resolved, NULL, &fd);
    if (reply || fstat(fd, &status) < 0)
        return reply ?: -errno;
    *MEM_APPEND(supervisor->sockets, supervisor->socket_count) = (struct own_socket){status.st_ino, *address};
    return exchange(notification, fd);
}

static int connect_own(const struct supervisor *supervisor, const struct notification *notification,
                       const struct resolved_path *resolved)
{
    char path[PATH_MAX];
    if (!resolve_for_broker(supervisor, resolved, path))
        return REPLY_NOT_OURS;
    auto_fd int fd = -1;
    const int reply = broker_ask(supervisor->broker,
                                 &(struct broker_request){.operation = BROKER_CONNECT, .path = path}, &fd);
    if (reply)
        return reply == BROKER_DENIED ? REPLY_NOT_OURS : reply;
    return exchange(notification, fd);
}

/* The listening socket that the call's descriptor is open on, or NULL. */
static const struct own_socket *find_own(const struct supervisor *supervisor,
                                         const struct notification *notification)
{
    auto_fd int fd = notification_pin(notification, (int)notification->args[0]);
    struct stat status;
    const bool is_socket = fd >= 0 && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
    for (size_t i = 0; is_socket && i < supervisor->socket_count; i++)
        if (supervisor->sockets[i].socket == status.st_ino)
            return &supervisor->sockets[i];
    return NULL;
}

static int name_own(const struct notification *notification, const struct own_socket *own)
{
    const socklen_t length = offsetof(struct sockaddr_un, sun_path) +
                             strnlen(own->address.sun_path, sizeof own->address.sun_path - 1) + 1;
    return -notification_write_sized(notification, 1, &own->address, length);
}

int trap_socket(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    struct sockaddr_un address;
    const int call = notification->call;
    if (call == SYS_bind && find_address(&resolved, &address, supervisor, notification))
        return bind_own(supervisor, notification, &resolved, &address);
    if (!supervisor->socket_count)
        return REPLY_NOT_OURS;
    if (call == SYS_connect && find_address(&resolved, &address, supervisor, notification))
        return connect_own(supervisor, notification, &resolved);
    const struct own_socket *own =
        call == SYS_listen || call == SYS_getsockname ? find_own(supervisor, notification) : NULL;
    if (!own)
        return REPLY_NOT_OURS;
    return call == SYS_listen ? 0 : name_own(notification, own);
}
