#include "jail/macos/proxy_port.h"

#include "base/auto.h"
#include "egress/loopback.h"

enum {
    MOST_TRIES = 32
};

bool proxy_port_open(struct proxy_port *port, struct error *err)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        proxy_port_close(port);
        port->number = 0;
        if ((port->listeners[0] = loopback_listen(AF_INET, &port->number)) < 0)
            break;
        port->listeners[1] = loopback_listen(AF_INET6, &port->number);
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
