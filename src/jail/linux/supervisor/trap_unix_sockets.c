/*
 * Unix sockets that a script names by a path. The file that a bind makes leads nowhere, for the script or for
 * anyone else. It only says which of the script's listeners a connect means. On a shared network, a path may
 * also lead to a socket outside the jail.
 */
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/net/socket.h"
#include "jail/linux/supervisor/net/unix_outside.h"
#include "jail/linux/supervisor/trap.h"

#include <sys/syscall.h>

/* False unless the call's address is a unix socket's path. */
static bool find_address(struct resolved_path *resolved, struct net_name *name, struct supervisor *supervisor,
                         const struct notification *notification)
{
    int family;
    if (net_name_read(notification, notification->args[1], notification->args[2], name, &family) ||
        !name->path[0])
        return false;
    auto_free char *path = str_copy_n(name->path, name->path_length);
    return resolve_text(resolved, supervisor, notification, path,
                        notification->call == SYS_connect ? PATH_FOLLOW : 0) == 0;
}

/* Sets errno. */
static bool identify(const struct supervisor *supervisor, const struct resolved_path *resolved,
                     struct net_name *name)
{
    auto_fd int fd = rules_open(&supervisor->rules, resolved->path, O_PATH, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return false;
    name->device = status.st_dev;
    name->file = status.st_ino;
    return true;
}

static int bind_path(struct supervisor *supervisor, struct net *net, struct net_socket *socket,
                     const struct notification *notification, const struct resolved_path *resolved,
                     struct net_name *name)
{
    if (resolved->type || net_has_name(socket))
        return resolved->type ? -EADDRINUSE : -EINVAL;
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    const struct broker_request request = {
        .operation = BROKER_MKNOD, .mode = S_IFSOCK | notification_new_mode(notification, ACCESSPERMS)};
    const int reply = trap_ask_broker(supervisor, request, resolved, NULL, NULL);
    if (reply)
        return reply == -EEXIST ? -EADDRINUSE : reply;
    return identify(supervisor, resolved, name) ? -net_bind(net, socket, name) : -errno;
}

/* The grant of a directory leaves out what is hidden in it. */
static bool may_reach(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    strv_foreach (granted, &supervisor->plan->network.sockets)
        if (str_equal(resolved->path, granted) ||
            (resolved->rights.read && path_below(resolved->path, granted)))
            return true;
    return profile_is_name_service(resolved->path);
}

/*
 * Only a socket that some process holds is worth a denial. `socket` is NULL for datagrams: a real socket for
 * those could send to any other.
 */
static int connect_outside(struct supervisor *supervisor, struct net_socket *socket,
                           const struct notification *notification, const struct resolved_path *resolved,
                           const struct net_name *name)
{
    auto_fd int file = rules_open(&supervisor->rules, resolved->path, O_PATH, 0);
    if (file < 0 || resolved->type != S_IFSOCK)
        return file < 0 && errno != EACCES ? -ENOENT : -ECONNREFUSED;
    if (may_reach(supervisor, resolved)) {
        const int code = socket ? unix_outside_connect(file, notification) : EPROTOTYPE;
        if (!code)
            fd_close(&socket->theirs);
        return -code;
    }
    auto_free char *given = str_copy_n(name->path, name->path_length);
    if (net_is_routine_socket(given))
        return -ENOENT;
    if (unix_outside_is_stale(file))
        return -ECONNREFUSED;
    auto_free char *target = str_format("unix://%s", resolved->path);
    event_log_denial(&supervisor->log, JAIL_ACTION_CONNECT, target);
    return -EACCES;
}

/* Where the script may write, it may be asking whether it has to start its own server. */
static int connect_path(struct supervisor *supervisor, struct net *net, struct net_socket *socket,
                        const struct notification *notification, const struct resolved_path *resolved,
                        struct net_name *name)
{
    if (resolved->type == S_IFSOCK && identify(supervisor, resolved, name) &&
        net_connect_own(net, socket, notification, name))
        return REPLY_ANSWERED;
    if (net->shared)
        return connect_outside(supervisor, socket, notification, resolved, name);
    if (!resolved->rights.write)
        return REPLY_NOT_OURS;
    auto_free char *target = net_place(NULL, name);
    if (resolved->type == S_IFSOCK)
        net_refuse(net, target, target);
    return resolved->type ? -ECONNREFUSED : -ENOENT;
}

int trap_socket(struct supervisor *supervisor, struct net *net, const struct notification *notification)
{
    struct resolved_path resolved;
    struct net_name name;
    if ((notification->call != SYS_bind && notification->call != SYS_connect) ||
        !find_address(&resolved, &name, supervisor, notification))
        return REPLY_NOT_OURS;
    struct net_socket *socket = net_find(net, notification, (int)notification->args[0]);
    if (net->shared && socket && !socket->is_stream && notification->call == SYS_connect)
        return connect_outside(supervisor, NULL, notification, &resolved, &name);
    if (!net_is_new_unix_stream(socket))
        return REPLY_NOT_OURS;
    return notification->call == SYS_bind
               ? bind_path(supervisor, net, socket, notification, &resolved, &name)
               : connect_path(supervisor, net, socket, notification, &resolved, &name);
}
