#include "egress/loopback.h"

#include "base/auto.h"
#include "os/descriptors.h"

socklen_t loopback_address(int family, uint16_t port, union socket_address *out)
{
    const struct address address =
        family == AF_INET ? address_v4(INADDR_LOOPBACK) : (struct address){{[15] = 1}};
    return address_to_socket(&address, port, family, out);
}

bool loopback_bind(int fd, int family, uint16_t *port)
{
    union socket_address place;
    socklen_t length = loopback_address(family, *port, &place);
    struct address bound;
    return bind(fd, &place.any, length) == 0 && getsockname(fd, &place.any, &length) == 0 &&
           address_from_socket(&place, length, &bound, port);
}

int loopback_listen(int family, uint16_t *port)
{
    auto_fd int fd = descriptors_open_tcp(family);
    return fd >= 0 && loopback_bind(fd, family, port) && listen(fd, SOMAXCONN) == 0 ? fd_take(&fd) : -1;
}
