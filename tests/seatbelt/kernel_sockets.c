/* Calls on sockets. The log names no remote host, as on a Mac. */
#include "base/str.h"
#include "os/file.h"
#include "seatbelt/kernel.h"
#include "seatbelt/protocol.h"

#include <netdb.h>
#include <string.h>

union any_address {
    struct sockaddr any;
    struct sockaddr_un local;
    char room[sizeof(struct sockaddr_storage) + 1]; /* a NUL follows any path */
};

static int check_unix(const struct call *call, const char *operation, const struct sockaddr_un *address)
{
    /* A Mac has no abstract sockets. */
    if (!address->sun_path[0])
        return memcmp(address, &protocol_address, sizeof *address) == 0 ? 0 : ENOENT;
    const bool binds = str_equal(operation, "network-bind");
    struct resolved file;
    resolve_text(call, AT_FDCWD, address->sun_path, !binds, &file);
    if (file.is_moot || binds == (file.type != 0))
        return 0;
    const struct model_request create = {"file-write-create", .path = file.path, .type = S_IFSOCK};
    return check_request(call, &(struct model_request){operation, .path = file.path, .type = S_IFSOCK},
                         file.path)
               ?: (binds ? check_file(call, &create) : 0);
}

static int check_address(const struct call *call, const char *operation, const union any_address *address)
{
    if (address->any.sa_family == AF_UNIX)
        return check_unix(call, operation, &address->local);
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if ((address->any.sa_family != AF_INET && address->any.sa_family != AF_INET6) ||
        getnameinfo(&address->any, sizeof *address, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return 0;
    auto_fd int socket = borrow_fd(call->notification.thread, (int)call->notification.args[0]);
    int type = 0;
    getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    const bool is_remote = str_equal(operation, "network-outbound");
    struct model_request request = {.operation = operation};
    *(is_remote ? &request.remote : &request.local) =
        (struct model_address){type == SOCK_STREAM ? "tcp" : "udp", host, (uint16_t)strtol(port, NULL, 10)};
    auto_free char *target = str_format("%s:*:%s", is_remote ? "remote" : "local", port);
    return check_request(call, &request, target);
}

static int check_given(const struct call *call, const char *operation, uint64_t pointer, socklen_t length)
{
    union any_address address;
    memset(&address, 0, sizeof address);
    if (!pointer || length >= sizeof address.room ||
        !notification_read(&call->notification, pointer, &address, length))
        return 0;
    return check_address(call, operation, &address);
}

int on_bind(const struct call *call)
{
    return check_given(call, "network-bind", call->notification.args[1],
                       (socklen_t)call->notification.args[2]);
}

int on_listen(const struct call *call)
{
    auto_fd int socket = borrow_fd(call->notification.thread, (int)call->notification.args[0]);
    union any_address address;
    memset(&address, 0, sizeof address);
    if (getsockname(socket, &address.any, &(socklen_t){sizeof address.room - 1}) < 0)
        return 0;
    return check_address(call, "network-inbound", &address);
}

int on_connect(const struct call *call)
{
    const uint64_t *args = call->notification.args + call->trap->extra;
    return check_given(call, "network-outbound", args[0], (socklen_t)args[1]);
}

/* Of several messages, the first stands for all. */
int on_send_message(const struct call *call)
{
    struct msghdr message;
    if (!notification_read(&call->notification, call->notification.args[1], &message, sizeof message))
        return 0;
    return check_given(call, "network-outbound", (uintptr_t)message.msg_name, message.msg_namelen);
}
