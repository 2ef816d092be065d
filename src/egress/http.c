#include "egress/http.h"

#include "base/str.h"
#include "egress/limits.h"

#include <string.h>

#define TOKEN "!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define BLANK " \t"

enum {
    MOST_METHOD = 64,
    MOST_CHUNK_DIGITS = 15,
};

static enum http_event parse_host(const char *text, size_t length, struct endpoint *host)
{
    return endpoint_parse(text, length, host) ? HTTP_NAMED : HTTP_MALFORMED;
}

static enum http_event read_request_line(struct http_reader *reader, char *line, struct endpoint *host)
{
    if (!*line)
        return HTTP_MORE;
    const char *method = strsep(&line, " "), *target = strsep(&line, " "), *version = line;
    reader->is_1_1 = str_equal(version, "HTTP/1.1");
    if (!*method || method[strspn(method, TOKEN)] || !(reader->is_1_1 || str_equal(version, "HTTP/1.0")))
        return HTTP_MALFORMED;
    reader->state = HTTP_AT_HEADER;
    reader->has_host = reader->has_length = reader->is_chunked = false;
    reader->content_length = 0;
    if (strcasecmp(method, "CONNECT") == 0)
        return parse_host(target, strlen(target), host);
    if (target[0] == '/' || str_equal(target, "*"))
        return HTTP_MORE;
    const char *authority = str_after(target, "http://");
    return authority ? parse_host(authority, strcspn(authority, "/"), host) : HTTP_MALFORMED;
}

static enum http_event end_head(struct http_reader *reader)
{
    if (reader->is_chunked && (reader->has_length || !reader->is_1_1))
        return HTTP_MALFORMED;
    /* A server that ends lines only at CRLF could read this body, which is not screened, as headers or a
     * request. */
    if (reader->saw_bare_line_feed && (reader->is_chunked || reader->content_length))
        return HTTP_MALFORMED;
    reader->state = reader->is_chunked ? HTTP_AT_CHUNK_SIZE : HTTP_AT_REQUEST_LINE;
    reader->skip = reader->content_length;
    reader->head_bytes = 0;
    return reader->has_host ? HTTP_MORE : HTTP_UNNAMED;
}

/* Marks a header as seen. False if it was seen before. */
static bool first_time(bool *seen)
{
    const bool before = *seen;
    *seen = true;
    return !before;
}

static enum http_event read_header(struct http_reader *reader, char *line, struct endpoint *host)
{
    if (!*line)
        return end_head(reader);
    const char *name = strsep(&line, ":");
    if (!line || !*name || name[strspn(name, TOKEN)])
        return HTTP_MALFORMED;
    char *value = line + strspn(line, BLANK);
    size_t length = strlen(value);
    while (length && strchr(BLANK, value[length - 1]))
        value[--length] = '\0';

    bool good = true;
    if (strcasecmp(name, "Host") == 0)
        return first_time(&reader->has_host) ? parse_host(value, length, host) : HTTP_MALFORMED;
    if (strcasecmp(name, "Content-Length") == 0)
        good = first_time(&reader->has_length) && str_to_number(value, INT64_MAX, &reader->content_length);
    if (strcasecmp(name, "Transfer-Encoding") == 0)
        good = first_time(&reader->is_chunked) && strcasecmp(value, "chunked") == 0;
    return good ? HTTP_MORE : HTTP_MALFORMED;
}

static enum http_event read_chunk_size(struct http_reader *reader, const char *line)
{
    const size_t digits = strspn(line, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > MOST_CHUNK_DIGITS || line[digits])
        return HTTP_MALFORMED;
    reader->skip = strtoull(line, NULL, 16);
    reader->state = reader->skip ? HTTP_AT_CHUNK_END : HTTP_AT_TRAILER;
    reader->head_bytes = 0;
    return HTTP_MORE;
}

/* `length` includes the line feed. */
static enum http_event read_line(struct http_reader *reader, char *line, size_t length, struct endpoint *host)
{
    const bool has_return = length >= 2 && line[length - 2] == '\r';
    length -= has_return ? 2 : 1;
    line[length] = '\0';
    if (strcspn(line, "\r") != length || (reader->state >= HTTP_AT_CHUNK_SIZE && !has_return))
        return HTTP_MALFORMED;
    reader->saw_bare_line_feed |= !has_return && !reader->rewrites_line_ends;
    switch (reader->state) {
    case HTTP_AT_FIRST_LINE:
    case HTTP_AT_REQUEST_LINE:
        return read_request_line(reader, line, host);
    case HTTP_AT_HEADER:
        return read_header(reader, line, host);
    case HTTP_AT_CHUNK_SIZE:
        return read_chunk_size(reader, line);
    case HTTP_AT_CHUNK_END:
    case HTTP_AT_TRAILER:
        reader->state = reader->state == HTTP_AT_TRAILER ? HTTP_AT_REQUEST_LINE : HTTP_AT_CHUNK_SIZE;
        break;
    }
    return length ? HTTP_MALFORMED : HTTP_MORE;
}

/* Whether a first line, whole or not, is one that even a lenient server would not take for a request. */
static bool is_foreign(const struct buffer *line, bool whole)
{
    const size_t blanks = strspn(line->data, BLANK "\r\n\v\f");
    const size_t method = strspn(line->data + blanks, TOKEN), after = blanks + method;
    if (method > MOST_METHOD)
        return true;
    if (after == line->length)
        return false;
    if (!line->data[after] || !strchr(BLANK "\r\v\f", line->data[after]))
        return true;
    return whole && strlen(line->data) == line->length && !strcasestr(line->data, "HTTP/");
}

size_t http_measure_step(const struct http_reader *reader, const char *bytes, size_t length)
{
    if (reader->skip)
        return length < reader->skip ? length : (size_t)reader->skip;
    const char *feed = memchr(bytes, '\n', length);
    return feed ? (size_t)(feed - bytes) + 1 : length;
}

bool http_is_between_messages(const struct http_reader *reader)
{
    return reader->state <= HTTP_AT_REQUEST_LINE && !reader->skip;
}

enum http_event http_read(struct http_reader *reader, const char *bytes, size_t length, size_t *used,
                          struct endpoint *host)
{
    enum http_event event = HTTP_MORE;
    for (*used = 0; event == HTTP_MORE && *used < length;) {
        size_t step = length - *used;
        if (reader->skip) {
            step = step < reader->skip ? step : (size_t)reader->skip;
            reader->skip -= step;
            *used += step;
            continue;
        }
        const size_t room = EGRESS_MOST_HEADER - reader->head_bytes;
        if (room == 0)
            return HTTP_MALFORMED;
        step = step < room ? step : room;
        const char *start = bytes + *used, *feed = memchr(start, '\n', step);
        step = feed ? (size_t)(feed - start) + 1 : step;
        buffer_add(&reader->line, start, step);
        reader->head_bytes += step;
        *used += step;
        if (reader->state == HTTP_AT_FIRST_LINE && is_foreign(&reader->line, feed != NULL))
            return HTTP_FOREIGN;
        if (feed) {
            event = read_line(reader, reader->line.data, reader->line.length, host);
            buffer_consume(&reader->line, reader->line.length);
        }
    }
    return event;
}

void http_reader_free(struct http_reader *reader)
{
    buffer_free(&reader->line);
}
