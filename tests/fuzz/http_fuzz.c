/* Requests give the same events however their bytes are divided. Any bytes can be forwarded, both ways. */
#include "egress/forward.h"
#include "egress/http.h"
#include "fuzz/fuzz.h"

#include <string.h>

static char *events(const char *bytes, size_t length, size_t step)
{
    struct http_reader reader = {0};
    struct buffer log = {0};
    enum http_event event = HTTP_MORE;
    for (size_t used; length && event != HTTP_FOREIGN && event != HTTP_MALFORMED;
         bytes += used, length -= used) {
        struct endpoint named;
        event = http_read(&reader, bytes, length < step ? length : step, &used, &named);
        FUZZ_REQUIRE(used <= length);
        if (event != HTTP_MORE)
            buffer_addf(&log, "%d %s\n", event, event == HTTP_NAMED ? named.host : "");
    }
    http_reader_free(&reader);
    return buffer_take(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *at_once = events((const char *)data, size, size);
    auto_free char *by_byte = events((const char *)data, size, 1);
    FUZZ_REQUIRE(strcmp(at_once, by_byte) == 0);

    AUTO(forward_free)
    struct forward *forward =
        forward_new(&(struct proxy){.variable = ""}, 403, &(struct endpoint){"a.test", 80});
    auto_buffer struct buffer out = {0};
    struct error err;
    if (forward_request(forward, (const char *)data, size, &out, &err) && out.length)
        FUZZ_REQUIRE(strncmp(strchr(out.data, ' '), " http://a.test/", strlen(" http://a.test/")) == 0);
    forward_answer(forward, (const char *)data, size, &out, &err);
    return 0;
}
