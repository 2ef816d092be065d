/*
 * Follows the requests of a plain HTTP/1 connection (RFC 9112), to find every site that they name. Whatever
 * two servers could frame differently is malformed. How the bytes are divided between calls changes nothing.
 */
#pragma once

#include "base/buffer.h"
#include "egress/endpoint.h"

enum http_event {
    HTTP_MORE,      /* all the bytes are used */
    HTTP_NAMED,     /* a Host header, or a request line with a host in it, has ended */
    HTTP_UNNAMED,   /* a request's head has ended with no Host header */
    HTTP_FOREIGN,   /* the connection does not start as HTTP. Final. */
    HTTP_MALFORMED, /* or a head longer than EGRESS_MOST_HEADER. Final. */
};

enum http_state {
    HTTP_AT_FIRST_LINE,
    HTTP_AT_REQUEST_LINE,
    HTTP_AT_HEADER,
    HTTP_AT_CHUNK_SIZE,
    HTTP_AT_CHUNK_END,
    HTTP_AT_TRAILER,
};

/* {0} is the start of a connection. */
struct http_reader {
    enum http_state state;
    struct buffer line;
    size_t head_bytes;
    uint64_t skip; /* what is left of a body or a chunk */
    uint64_t content_length;
    bool is_1_1, has_host, has_length, is_chunked;
};

/* Reads up to the next event, and sets `used` to the count of bytes that took. */
enum http_event http_read(struct http_reader *reader, const char *bytes, size_t length, size_t *used,
                          struct endpoint *site);
void http_reader_free(struct http_reader *reader);
