/* The DNS messages of the stub resolver (RFC 1035). No byte of a query is ever passed on. */
#pragma once

#include "base/buffer.h"
#include "egress/address.h"

enum {
    DNS_PORT = 53,
    DNS_MOST_MESSAGE = 512,
    DNS_MOST_NAME = 255,
};

struct dns_query {
    /* With no last dot. A byte that no host's name has is written \DDD. */
    char name[4 * DNS_MOST_NAME + 1];
    bool wants_address; /* IPv4 */
    size_t length;      /* of the header and the question */
};

/* False unless the message starts as a standard query with one question. */
bool dns_parse_query(const uint8_t *message, size_t length, struct dns_query *query);
/* Adds the reply: the name has that IPv4 address and no other record, or for NULL does not exist. */
void dns_reply(const uint8_t *message, const struct dns_query *query, const struct address *address,
               struct buffer *reply);
