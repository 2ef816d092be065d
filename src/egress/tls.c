#include "egress/tls.h"

#include "base/buffer.h"
#include "base/wire.h"
#include "egress/limits.h"

enum {
    CLIENT_HELLO = 1,
    VERSION_AND_RANDOM_BYTES = 2 + 32,
    SERVER_NAME_EXTENSION = 0,
    HOST_NAME = 0,
};

/* Servers differ on which of two names they take, so only one is accepted. */
static bool read_server_name(struct wire extension, struct endpoint *site)
{
    struct wire list = wire_vector(&extension, 2);
    const size_t kind = wire_number(&list, 1);
    const struct wire name = wire_vector(&list, 2);
    return !name.broken && kind == HOST_NAME && !list.left && !extension.left &&
           endpoint_parse((const char *)name.at, name.left, site) && site->port == 0;
}

static enum tls_hello read_body(struct wire hello, struct endpoint *site)
{
    enum tls_hello found = TLS_UNNAMED;
    wire_take(&hello, VERSION_AND_RANDOM_BYTES);
    wire_vector(&hello, 1); /* session */
    wire_vector(&hello, 2); /* cipher suites */
    wire_vector(&hello, 1); /* compression methods */
    struct wire extensions = hello.left ? wire_vector(&hello, 2) : hello;
    while (extensions.left) {
        const size_t type = wire_number(&extensions, 2);
        const struct wire extension = wire_vector(&extensions, 2);
        if (type != SERVER_NAME_EXTENSION)
            continue;
        if (found == TLS_NAMED || !read_server_name(extension, site))
            return TLS_MALFORMED;
        found = TLS_NAMED;
    }
    return extensions.broken || hello.left ? TLS_MALFORMED : found;
}

enum tls_hello tls_read_hello(const uint8_t *bytes, size_t length, struct endpoint *site)
{
    struct wire records = {bytes, length < EGRESS_MOST_HEADER ? length : EGRESS_MOST_HEADER, false};
    auto_buffer struct buffer joined = {0};
    while (records.left) {
        if (wire_number(&records, 1) != TLS_HANDSHAKE_RECORD)
            return TLS_MALFORMED;
        wire_take(&records, 2); /* version */
        const struct wire fragment = wire_vector(&records, 2);
        if (fragment.broken)
            break;
        buffer_add(&joined, fragment.at, fragment.left);

        struct wire message = {(const uint8_t *)joined.data, joined.length, false};
        if (fragment.left == 0 || wire_number(&message, 1) != CLIENT_HELLO)
            return TLS_MALFORMED;
        const struct wire hello = wire_vector(&message, 3);
        if (!hello.broken)
            return message.left ? TLS_MALFORMED : read_body(hello, site);
    }
    return length < EGRESS_MOST_HEADER ? TLS_INCOMPLETE : TLS_MALFORMED;
}
