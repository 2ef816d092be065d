/* Requests give the same events however their bytes are divided. */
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
        struct endpoint site;
        event = http_read(&reader, bytes, length < step ? length : step, &used, &site);
        FUZZ_REQUIRE(used <= length);
        if (event != HTTP_MORE)
            buffer_addf(&log, "%d %s\n", event, event == HTTP_NAMED ? site.host : "");
    }
    http_reader_free(&reader);
    return buffer_take(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *at_once = events((const char *)data, size, size);
    auto_free char *by_byte = events((const char *)data, size, 1);
    FUZZ_REQUIRE(strcmp(at_once, by_byte) == 0);
    return 0;
}
