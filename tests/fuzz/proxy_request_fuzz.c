/* The input as what a client sends to Stockade's proxy, whole and a byte at a time; and as a host's answer.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "egress/http_answer.h"
#include "egress/proxy_request.h"

#include <string.h>

/* Adds each event but those for parts of a head or a body, and all that a host would get. */
static void read_all(const char *token, const char *bytes, size_t size, size_t most, struct buffer *told)
{
    AUTO(proxy_request_free) struct proxy_request request = {0};
    enum proxy_request_event event = PROXY_REQUEST_MORE;
    for (size_t used, whole = 0; size && event < PROXY_REQUEST_TUNNEL; bytes += used, size -= used) {
        const size_t length = size < most ? size : most;
        event = proxy_request_read(&request, token, bytes, length, &used);
        FUZZ_REQUIRE(used > 0 && used <= length);
        if (event == PROXY_REQUEST_BODY)
            buffer_add(told, bytes, used);
        if (event == PROXY_REQUEST_MALFORMED)
            told->length = whole; /* a part of the bad line may have passed */
        if (event >= PROXY_REQUEST_PLAIN)
            buffer_addf(told, "<%d %s>", event, endpoint_format(&request.target).text);
        if (event == PROXY_REQUEST_PLAIN) {
            FUZZ_REQUIRE(request.target.port && !strcasestr(request.rewritten.data, "\nProxy-"));
            FUZZ_REQUIRE(str_starts(strchr(request.rewritten.data, ' '), " /"));
            buffer_add(told, request.rewritten.data, request.rewritten.length);
            whole = told->length;
        }
        FUZZ_REQUIRE(*token || event == PROXY_REQUEST_MORE || event >= PROXY_REQUEST_UNAUTHORIZED);
    }
}

static enum http_answer_state read_answer(const char *bytes, size_t size, size_t most)
{
    AUTO(http_answer_free) struct http_answer answer = {0};
    http_answer_await(&answer, "GET /");
    for (size_t at = 0; at < size; at += most)
        http_answer_read(&answer, bytes + at, size - at < most ? size - at : most);
    return answer.state;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    auto_buffer struct buffer whole = {0}, divided = {0}, tokenless = {0};
    read_all("token", bytes, size, size, &whole);
    read_all("token", bytes, size, 1, &divided);
    read_all("", bytes, size, size, &tokenless);
    FUZZ_REQUIRE(whole.length == divided.length &&
                 memcmp(buffer_text(&whole), buffer_text(&divided), whole.length) == 0);
    FUZZ_REQUIRE(read_answer(bytes, size, size) == read_answer(bytes, size, 1));
    return 0;
}
