/* The proxy's port on the machine's loopback. A profile's "localhost" is both 127.0.0.1 and ::1. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    PROXY_PORT_LISTENERS = 2
};

/* Start it as {.listeners = {-1, -1}}. */
struct proxy_port {
    uint16_t number;
    int listeners[PROXY_PORT_LISTENERS]; /* they do not block. The second is -1 on a machine without IPv6 */
};

/* Takes a port that is free at both addresses, so that the command can reach nobody else through it. */
bool proxy_port_open(struct proxy_port *port, struct error *err);
void proxy_port_close(struct proxy_port *port);
