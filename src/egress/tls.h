/* The server name in a TLS ClientHello (RFC 8446, RFC 6066). */
#pragma once

#include "egress/endpoint.h"

enum {
    TLS_HANDSHAKE_RECORD = 22, /* the first byte that a client sends */
};

enum tls_hello {
    TLS_INCOMPLETE,
    TLS_MALFORMED, /* or ambiguous, or longer than EGRESS_MOST_HEADER */
    TLS_UNNAMED,
    TLS_NAMED,
};

/* Reads all that the client has sent so far. The hello may be spread over several records. */
enum tls_hello tls_read_hello(const uint8_t *bytes, size_t length, struct endpoint *site);
