/* This machine's loopback: 127.0.0.1 for AF_INET, and ::1 for AF_INET6. */
#pragma once

#include "egress/address.h"

/* Returns the length. */
socklen_t loopback_address(int family, uint16_t port, union socket_address *out);
/* Binds to that port, or for 0 to a free one, which it gives. Sets errno. */
bool loopback_bind(int fd, int family, uint16_t *port);
/* The same for a new TCP socket, which listens and does not block. Returns it, or -1 with errno. */
int loopback_listen(int family, uint16_t *port);
