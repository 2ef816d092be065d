#include "jail/macos/proxy_port.h"

#include "base/auto.h"
#include "os/descriptors.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

enum {
    MOST_TRIES = 32
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Sets errno. */
static int listen_at(union socket_address *address, socklen_t length)
{
    auto_fd int fd = descriptors_open_tcp(address->any.sa_family);
    return fd >= 0 && bind(fd, &address->any, length) == 0 && listen(fd, SOMAXCONN) == 0 &&
                   getsockname(fd, &address->any, &length) == 0
               ? fd_take(&fd)
               : -1;
}

bool proxy_port_open(struct proxy_port *port, struct error *err)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        proxy_port_close(port);
        union socket_address v4 = {.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
        if ((port->listeners[0] = listen_at(&v4, sizeof v4.v4)) < 0)
            break;
        port->number = ntohs(v4.v4.sin_port);
        union socket_address v6 = {
            .v6 = {.sin6_family = AF_INET6, .sin6_port = v4.v4.sin_port, .sin6_addr = IN6ADDR_LOOPBACK_INIT}};
        port->listeners[1] = listen_at(&v6, sizeof v6.v6);
        if (port->listeners[1] >= 0 || errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL)
            return true;
        if (errno != EADDRINUSE)
            break;
    }
    return error_errno(err, "open a port of the loopback for the proxy");
}

void proxy_port_close(struct proxy_port *port)
{
    for (size_t i = 0; i < PROXY_PORT_LISTENERS; i++)
        fd_close(&port->listeners[i]);
}
