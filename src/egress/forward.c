#include "egress/forward.h"

#include "base/mem.h"
#include "base/str.h"
#include "egress/http.h"

#include <string.h>

enum {
    FIRST_FINAL = 200,
    FIRST_ERROR = 400,
    PROXY_WANTS_PASSWORD = 407,
};

/* Not TRACE or OPTIONS, which a proxy may answer itself, with the request and so the password. */
static const char *const requests[] = {"GET /", "HEAD /", "POST /", "PUT /"};
static const char *const dropped[] = {
    "Host:", "Connection:", "Keep-Alive:", "Upgrade:", "Max-Forwards:", "Proxy-"};

struct forward *forward_new(const struct proxy *proxy, int refusal, const struct endpoint *target)
{
    struct forward *forward = mem_alloc(1, sizeof *forward);
    *forward = (struct forward){.variable = str_copy(proxy->variable),
                                .refusal = refusal,
                                .target = *target,
                                .credentials = str_copy(proxy->credentials)};
    return forward;
}

static bool starts_with_any(const char *line, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncasecmp(line, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* The length of the request's head: 0 while it is incomplete, -1 if it cannot be forwarded. */
static ssize_t measure_head(const struct buffer *request, uint64_t *body)
{
    AUTO(http_reader_free) struct http_reader reader = {.rewrites_line_ends = true};
    struct endpoint site;
    for (size_t at = 0, used; at < request->length;) {
        const char *line = request->data + at;
        const size_t length = http_measure_step(&reader, line, request->length - at);
        const enum http_event event = http_read(&reader, line, length, &used, &site);
        at += used;
        if (event == HTTP_FOREIGN || event == HTTP_MALFORMED || reader.is_chunked)
            return -1;
        if (reader.state == HTTP_AT_REQUEST_LINE) {
            *body = reader.content_length;
            return starts_with_any(request->data, requests, COUNT_OF(requests)) ? (ssize_t)at : -1;
        }
    }
    return 0;
}

static void rewrite_head(const struct forward *forward, const char *head, struct buffer *out)
{
    struct endpoint site = forward->target;
    site.port = site.port == ENDPOINT_HTTP_PORT ? 0 : site.port;
    const struct endpoint_text authority = endpoint_format(&site);
    const char *path = strchr(head, '/');
    buffer_addf(out, "%.*shttp://%s%.*s\r\nHost: %s\r\nConnection: close\r\n%s", (int)(path - head), head,
                authority.text, (int)strcspn(path, "\r\n"), path, authority.text,
                forward->credentials ? forward->credentials : "");
    for (const char *line = strchr(head, '\n') + 1; *line != '\r' && *line != '\n';
         line = strchr(line, '\n') + 1)
        if (!starts_with_any(line, dropped, COUNT_OF(dropped)))
            buffer_addf(out, "%.*s\r\n", (int)strcspn(line, "\r\n"), line);
    buffer_adds(out, "\r\n");
}

/* What follows the body is dropped: it would reach the proxy as the command wrote it. */
static void add_body(struct forward *forward, const char *bytes, size_t length, struct buffer *out)
{
    length = length < forward->body_left ? length : (size_t)forward->body_left;
    forward->body_left -= length;
    buffer_add(out, bytes, length);
}

bool forward_request(struct forward *forward, const char *bytes, size_t length, struct buffer *out,
                     struct error *err)
{
    struct buffer *request = &forward->request;
    if (forward->asked) {
        add_body(forward, bytes, length, out);
        return true;
    }
    buffer_add(request, bytes, length);
    const ssize_t head = measure_head(request, &forward->body_left);
    if (head < 0)
        return error_set(
            err,
            "the proxy in %s: it answered %d to CONNECT, and only a plain HTTP GET, HEAD, POST or "
            "PUT of a stated length can do without",
            forward->variable, forward->refusal);
    if (head > 0) {
        rewrite_head(forward, request->data, out);
        add_body(forward, request->data + head, request->length - (size_t)head, out);
        buffer_free(request);
        forward->asked = true;
    }
    return true;
}

/* An error page may be the proxy's own and quote the request, so with a password only its status passes. */
static void start_answer(struct forward *forward, int status, struct buffer *out)
{
    const struct buffer *answer = &forward->answer;
    if (status >= FIRST_ERROR && forward->credentials) {
        buffer_addf(out, "HTTP/1.1 %d Error\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status);
        forward->answering = FORWARD_WITHHOLDING;
        return;
    }
    const char *feed = memchr(answer->data, '\n', answer->length);
    const size_t first_line = (size_t)(feed - answer->data) + 1;
    buffer_add(out, answer->data, first_line);
    buffer_adds(out, "Connection: close\r\n");
    buffer_add(out, answer->data + first_line, answer->length - first_line);
    forward->answering = FORWARD_PASSING;
}

bool forward_answer(struct forward *forward, const char *bytes, size_t length, struct buffer *out,
                    struct error *err)
{
    struct buffer *answer = &forward->answer;
    if (forward->answering == FORWARD_PASSING)
        buffer_add(out, bytes, length);
    if (forward->answering != FORWARD_AWAITING)
        return true;
    buffer_add(answer, bytes, length);
    size_t head;
    int status;
    while ((status = proxy_read_answer(answer->data, answer->length, &head)) > 0 && status < FIRST_FINAL) {
        buffer_add(out, answer->data, head);
        buffer_consume(answer, head);
    }
    if (status < 0 || status == PROXY_WANTS_PASSWORD) {
        proxy_explain(status, err);
        return error_wrap(err, "the proxy in %s", forward->variable);
    }
    if (status > 0) {
        start_answer(forward, status, out);
        buffer_free(answer);
    }
    return true;
}

void forward_free(struct forward **forward)
{
    if (!*forward)
        return;
    free((*forward)->variable);
    free((*forward)->credentials);
    buffer_free(&(*forward)->request);
    buffer_free(&(*forward)->answer);
    free(TAKE(*forward));
}
