#include "egress/client.h"

#include "base/mem.h"
#include "base/str.h"
#include "egress/address.h"
#include "os/interrupt.h"
#include "version.h"

#include <curl/curl.h>
#include <string.h>

enum {
    CONNECT_SECONDS = 20
};

struct sink {
    struct buffer *body;
    size_t room;
};

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct sink *sink = context;
    if (size * count > sink->room)
        return 0;
    buffer_add(sink->body, bytes, size * count);
    sink->room -= size * count;
    return size * count;
}

static int interrupted(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)context, (void)to_get, (void)got, (void)to_send, (void)sent;
    return interrupt_pending() != 0;
}

static struct curl_slist *make_headers(const struct client_request *request)
{
    struct curl_slist *headers = mem_check(curl_slist_append(NULL, "Expect:"));
    if (request->json)
        headers = mem_check(curl_slist_append(headers, "Content-Type: application/json"));
    auto_free char *line = request->bearer ? str_format("Authorization: Bearer %s", request->bearer) : NULL;
    return line ? mem_check(curl_slist_append(headers, line)) : headers;
}

/* A proxy has a loopback of its own, and would be shown the token on the way. */
static bool is_on_loopback(const char *url)
{
    CURLU *parsed = mem_check(curl_url());
    char *host = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, CURLUPART_HOST, &host, 0);
    struct address address;
    const bool is = host && (strcasecmp(host, "localhost") == 0 || str_equal(host, "[::1]") ||
                             (address_parse(host, &address) && address_is_loopback(&address)));
    curl_free(host);
    curl_url_cleanup(parsed);
    return is;
}

bool client_send(const struct client_request *request, long *status, struct buffer *body, struct error *err)
{
    if (request->bearer && strpbrk(request->bearer, "\r\n"))
        return error_input(err, "the token has a line break in it");
    char cause[CURL_ERROR_SIZE] = "";
    struct sink sink = {body, request->most_bytes};
    CURL *curl = mem_check(curl_easy_init());
    struct curl_slist *headers = make_headers(request);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "stockade/" STOCKADE_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, request->seconds);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, interrupted);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (is_on_loopback(request->url))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (request->json)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    long sent = 0;
    curl_off_t pause = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &pause);
    if (request->retry_after)
        *request->retry_after = (long)pause;
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (code == CURLE_WRITE_ERROR)
        return error_set(err, "the answer is longer than the limit of %zu bytes", request->most_bytes);
    if (code == CURLE_OK)
        return true;
    error_set(err, "%s", *cause ? cause : curl_easy_strerror(code));
    err->code = sent ? 0 : ENOTCONN;
    return false;
}
