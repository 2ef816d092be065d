#include "egress/proxy_request.h"

#include "base/base64.h"
#include "base/str.h"
#include "egress/limits.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

static const char *after_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* The value of the first header that starts so, or NULL. */
static const char *find_header(const char *head, const char *start)
{
    for (const char *line = next_line(head); *line; line = next_line(line)) {
        const char *value = after_any_case(line, start);
        if (value)
            return value + strspn(value, " \t");
    }
    return NULL;
}

static bool shows_token(const char *head, const char *token)
{
    const char *given = after_any_case(find_header(head, "Proxy-Authorization:") ?: "", "Basic ");
    auto_buffer struct buffer login = {0};
    auto_free char *wanted = str_format(PROXY_REQUEST_USER ":%s", token);
    return *token && given && base64_decode(given, strcspn(given, "\r\n"), &login) &&
           login.length == strlen(wanted) && sodium_memcmp(login.data, wanted, login.length) == 0;
}

/* The client's own Host stays, for the screen to check. */
static void rewrite(const char *head, const char *authority, const char *path, struct buffer *out)
{
    buffer_consume(out, out->length);
    buffer_addf(out, "%.*s %s%.*s", (int)strcspn(head, " "), head, *path == '/' ? "" : "/",
                (int)(next_line(path) - path), path);
    if (!find_header(head, "Host:"))
        buffer_addf(out, "Host: %.*s\r\n", (int)(path - authority), authority);
    for (const char *line = next_line(head); *line; line = next_line(line))
        if (!after_any_case(line, "Proxy-"))
            buffer_add(out, line, (size_t)(next_line(line) - line));
}

static bool is_framed(struct http_reader *framing, const char *bytes, size_t length)
{
    struct endpoint site;
    for (size_t used; length; bytes += used, length -= used) {
        const enum http_event event = http_read(framing, bytes, length, &used, &site);
        if (event == HTTP_FOREIGN || event == HTTP_MALFORMED)
            return false;
    }
    return true;
}

static enum proxy_request_event end_head(struct proxy_request *request, const char *token, bool is_whole)
{
    const char *head = request->head.data, *word = head + strcspn(head, " \n");
    if (!shows_token(head, token))
        return PROXY_REQUEST_UNAUTHORIZED;
    const bool is_tunnel = str_starts(head, "CONNECT ");
    const char *authority = after_any_case(word, is_tunnel ? " " : " http://");
    const size_t length = authority ? strcspn(authority, is_tunnel ? " \r\n" : "/? \r\n") : 0;
    if (!authority || !endpoint_parse(authority, length, &request->target) ||
        (is_tunnel && !request->target.port))
        return PROXY_REQUEST_UNSUPPORTED;
    request->target.port = request->target.port ?: ENDPOINT_HTTP_PORT;
    if (!is_whole || strlen(head) != request->head.length)
        return PROXY_REQUEST_MALFORMED;
    if (is_tunnel)
        return PROXY_REQUEST_TUNNEL;
    rewrite(head, authority, authority + length, &request->rewritten);
    return is_framed(&request->framing, request->rewritten.data, request->rewritten.length)
               ? PROXY_REQUEST_PLAIN
               : PROXY_REQUEST_MALFORMED;
}

static bool ends_in_blank_line(const struct buffer *head)
{
    const char *end = head->data + head->length;
    return (head->length >= 2 && memcmp(end - 2, "\n\n", 2) == 0) ||
           (head->length >= 3 && memcmp(end - 3, "\n\r\n", 3) == 0);
}

enum proxy_request_event proxy_request_read(struct proxy_request *request, const char *token,
                                            const char *bytes, size_t length, size_t *used)
{
    struct buffer *head = &request->head;
    *used = http_measure_step(&request->framing, bytes, length);
    if (!http_is_between_messages(&request->framing))
        return is_framed(&request->framing, bytes, *used) ? PROXY_REQUEST_BODY : PROXY_REQUEST_MALFORMED;
    if (!head->length && !isalpha((unsigned char)bytes[0])) {
        *used = 1;
        return bytes[0] == '\r' || bytes[0] == '\n' ? PROXY_REQUEST_MORE : PROXY_REQUEST_UNSUPPORTED;
    }
    if (*used > EGRESS_MOST_HEADER - head->length)
        *used = EGRESS_MOST_HEADER - head->length;
    buffer_add(head, bytes, *used);
    const bool is_whole = ends_in_blank_line(head);
    if (!is_whole && head->length < EGRESS_MOST_HEADER)
        return PROXY_REQUEST_MORE;
    const enum proxy_request_event event = end_head(request, token, is_whole);
    buffer_free(head);
    return event;
}

void proxy_request_free(struct proxy_request *request)
{
    buffer_free(&request->rewritten);
    buffer_free(&request->head);
    http_reader_free(&request->framing);
}
