#include "egress/dns.h"

#include "base/wire.h"

#include <ctype.h>
#include <stdio.h>

enum {
    HEADER_BYTES = 12,
    MOST_LABEL = 63, /* more would be a compression pointer, which has nothing to point at in a question */
    REPLY_AND_OPCODE = 0xf800,
    TYPE_A = 1,
    CLASS_IN = 1,
    NO_SUCH_NAME = 3,
};

static bool read_name(struct wire *wire, char *name)
{
    char *end = name;
    size_t total = 1;
    for (struct wire label; (label = wire_vector(wire, 1)).left;) {
        total += label.left + 1;
        if (label.left > MOST_LABEL || total > DNS_MOST_NAME)
            return false;
        if (end > name)
            *end++ = '.';
        for (size_t i = 0; i < label.left; i++) {
            const uint8_t byte = label.at[i];
            if (byte < 0x80 && (isalnum(byte) || byte == '-' || byte == '_'))
                *end++ = (char)tolower(byte);
            else
                end += snprintf(end, sizeof "\\255", "\\%03u", byte);
        }
    }
    *end = '\0';
    return true;
}

bool dns_parse_query(const uint8_t *message, size_t length, struct dns_query *query)
{
    struct wire wire = {message, length, false};
    struct wire header = wire_take(&wire, HEADER_BYTES);
    wire_take(&header, 2); /* the id */
    if (wire_number(&header, 2) & REPLY_AND_OPCODE || wire_number(&header, 2) != 1 ||
        !read_name(&wire, query->name))
        return false;
    const size_t type = wire_number(&wire, 2), class = wire_number(&wire, 2);
    query->wants_address = type == TYPE_A && class == CLASS_IN;
    query->length = length - wire.left;
    return !wire.broken;
}

void dns_reply(const uint8_t *message, const struct dns_query *query, const struct address *address,
               struct buffer *reply)
{
    const bool answered = address && query->wants_address;
    const uint8_t header[HEADER_BYTES] = {
        [0] = message[0],
        [1] = message[1],
        [2] = 0x84 | (message[2] & 1),             /* an authoritative reply; "recursion desired" as asked */
        [3] = 0x80 | (address ? 0 : NO_SUCH_NAME), /* recursion available */
        [5] = 1,                                   /* questions */
        [7] = answered,
    };
    /* The question's name, a life of 60 seconds, and four bytes of data. */
    static const uint8_t record[] = {0xc0, HEADER_BYTES, 0, TYPE_A, 0, CLASS_IN, 0, 0, 0, 60, 0, 4};
    buffer_add(reply, header, sizeof header);
    buffer_add(reply, message + HEADER_BYTES, query->length - HEADER_BYTES);
    if (answered) {
        buffer_add(reply, record, sizeof record);
        buffer_add(reply, address->bytes + 12, 4);
    }
}
