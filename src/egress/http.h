/*
 * Follows the requests of a plain HTTP/1 connection (RFC 9112), to find every host that they name. Whatever
 * two servers could frame differently is malformed. How the bytes are divided between calls changes nothing.
 *
 * llhttp would not make this smaller: the checks of Host, CONNECT and absolute URLs, and the test for "not
 * HTTP", would all stay. Its version 8.1 also accepts folded headers, a second Host and a Host in a trailer,
 * which must be refused here. Debian 12 has no C library of it, only 19,659 lines of source.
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
    bool rewrites_line_ends; /* set by a caller that sends each line on with CRLF: a bare LF is then safe */

    enum http_state state;
    struct buffer line;
    size_t head_bytes;
    uint64_t skip; /* what is left of a body or a chunk */
    uint64_t content_length;
    bool is_1_1, has_host, has_length, is_chunked;
    bool saw_bare_line_feed; /* in any head of the connection so far */
};

/* Reads up to the next event, and sets `used` to the count of bytes read. HTTP_NAMED sets `host`. */
enum http_event http_read(struct http_reader *reader, const char *bytes, size_t length, size_t *used,
                          struct endpoint *host);
/* How many of the bytes belong to the line, or the part of a body, that the reader is at. */
size_t http_measure_step(const struct http_reader *reader, const char *bytes, size_t length);
bool http_is_between_messages(const struct http_reader *reader);
void http_reader_free(struct http_reader *reader);
