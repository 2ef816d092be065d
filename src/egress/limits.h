/* The network's limits, for one command. docs/network.md lists them for users. */
#pragma once

enum {
    EGRESS_MOST_SOCKETS = 256,   /* open at once */
    EGRESS_MOST_OWN_ENDS = 8192, /* of accepted connections to the command's own listeners, open at once */
    EGRESS_MOST_CONNECTIONS = 8192,
    EGRESS_MOST_NAMES = 256,
    EGRESS_MOST_HEADER = 32 << 10, /* a ClientHello, a request's head, a proxy's answer */
    EGRESS_CONNECT_SECONDS = 60,   /* lookup and proxy included */
    EGRESS_ADDRESS_SECONDS = 3,    /* for an address that is not the host's last */
    EGRESS_IDLE_SECONDS = 300,
};
